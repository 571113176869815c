cmake_minimum_required(VERSION 3.25)
project(simulator LANGUAGES CXX)

find_package(iterata 0.1 REQUIRED)
add_executable(simulator main.cpp)
target_link_libraries(simulator PRIVATE iterata::iterata)
