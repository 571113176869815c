# A parent project with no Python, and with settings that the library must neither change nor heed.
# The sanitizers and the fuzzer are built through it.
cmake_minimum_required(VERSION 3.25)
project(embedded LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-ffast-math -march=native)
if(SANITIZE)
  # A build type with no flags of its own keeps Eigen's assertions, and compiles quickly.
  set(CMAKE_BUILD_TYPE Sanitized)
  add_compile_options(-g1 -fsanitize=${SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SANITIZE})
endif()

function(settings result)
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^(BUILD_|CMAKE_(BUILD|CXX|INSTALL|POSITION|UNITY|VISIBILITY))")
  list(REMOVE_DUPLICATES names)
  foreach(name IN LISTS names)
    list(APPEND options "${name}=${${name}}")
  endforeach()
  set(${result} "${options};${definitions}" PARENT_SCOPE)
endfunction()

get_filename_component(root ../../.. ABSOLUTE)
set(ITERATA_TESTS ON)
settings(before)
if(FETCH)
  include(FetchContent)
  FetchContent_Declare(iterata SOURCE_DIR ${root} BINARY_DIR ${PROJECT_BINARY_DIR}/iterata)
  FetchContent_MakeAvailable(iterata)
else()
  add_subdirectory(${root} iterata)
endif()
settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "iterata changed its parent's settings from\n${before}\nto\n${after}")
endif()

# Reading Eigen's headers would be most of the build.
target_precompile_headers(iterata PRIVATE <Eigen/Core> <algorithm> <map> <memory> <mutex> <ranges>)
target_precompile_headers(iterata_tests PRIVATE <iterata/iterata.hpp>)

add_compile_options(-fno-finite-math-only)
add_executable(simulator ${root}/examples/simulator/main.cpp)
target_link_libraries(simulator PRIVATE iterata::iterata)

# Each public header on its own, with the warnings that a system header would hide.
file(GLOB headers CONFIGURE_DEPENDS ${root}/cpp/include/iterata/*.hpp)
foreach(header IN LISTS headers)
  cmake_path(GET header STEM name)
  file(CONFIGURE OUTPUT alone/${name}.cpp CONTENT "#include \"${header}\"\n")
  list(APPEND alone ${PROJECT_BINARY_DIR}/alone/${name}.cpp)
endforeach()
add_library(headers OBJECT ${alone})
target_link_libraries(headers PRIVATE iterata::iterata)
set_target_properties(iterata PROPERTIES SYSTEM OFF)
target_compile_options(headers PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion
  -Wshadow -Wold-style-cast -Wundef -Werror)

if(FUZZ)
  file(GLOB guided ${root}/cpp/src/expr/*.cpp ${root}/cpp/src/exec/*.cpp)
  set_source_files_properties(${guided} TARGET_DIRECTORY iterata
    PROPERTIES COMPILE_OPTIONS "-O1;-fsanitize=fuzzer-no-link" SKIP_PRECOMPILE_HEADERS ON)
  add_executable(fuzz_equations EXCLUDE_FROM_ALL ${root}/cpp/tests/fuzz/equations.cpp)
  target_link_libraries(fuzz_equations PRIVATE iterata::iterata)
  target_compile_options(fuzz_equations PRIVATE -fno-fast-math)
  target_link_options(fuzz_equations PRIVATE -fsanitize=fuzzer)
endif()
