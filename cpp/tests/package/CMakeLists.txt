# The manual's examples, as a caller whose flags differ from the library's. Without optimisation,
# every inline function of Eigen that they use is left for the linker to choose from.
cmake_minimum_required(VERSION 3.25)
project(manual LANGUAGES CXX)

find_package(iterata REQUIRED)
link_libraries(iterata::iterata)
add_executable(manual ${MANUAL} foreign_flags.cpp)
target_compile_options(manual PRIVATE -O0 -march=native -ffast-math -fno-finite-math-only -Wall -Wextra -Werror)
target_link_options(manual PRIVATE -ffast-math)

add_library(mistakes OBJECT EXCLUDE_FROM_ALL mistakes.cpp.in)
set_source_files_properties(mistakes.cpp.in PROPERTIES LANGUAGE CXX)
target_compile_options(mistakes PRIVATE -ffast-math)
