cmake_minimum_required(VERSION 3.25)
project(iterata VERSION 0.1.0 LANGUAGES CXX)

option(ITERATA_PYTHON "Build the Python extension" OFF)
option(ITERATA_TESTS "Build the C++ tests" OFF)
option(ITERATA_WARNINGS "Treat a wide set of warnings as errors" OFF)
option(ITERATA_INSTALL "Install the C++ package" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_UNITY_BUILD OFF)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  set(x86 TRUE)
else()
  set(x86 FALSE)
endif()

include(cmake/dependencies.cmake)

function(iterata_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE cpp/include cpp/src)
  # Whatever a parent project asks for, nothing is reordered, fused or built for one CPU only, so an
  # arithmetic map gives the same bits everywhere. A parent with no build type still gets the speed.
  target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=off -fno-math-errno -fno-lto
    $<$<BOOL:${x86}>:-mno-sse3> "$<$<CONFIG:>:-O3;-DNDEBUG>")
  if(ITERATA_WARNINGS)
    # GCC 12 raises the last three in its own headers.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Werror
      $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized -Wno-uninitialized>)
  elseif(NOT PROJECT_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE -w)
  endif()
endfunction()

# Reading these again for each file would be a third of the build.
set(common_headers <Eigen/Core> <algorithm> <functional> <map> <memory> <numeric> <optional> <span>)

file(GLOB sources CONFIGURE_DEPENDS cpp/src/*/*.cpp)
add_library(iterata STATIC ${sources})
add_library(iterata::iterata ALIAS iterata)
iterata_configure(iterata)
target_precompile_headers(iterata PRIVATE ${common_headers})
# With that header, GCC 12 sees impossible overflows in the sums of strings in these files.
set_source_files_properties(cpp/src/control/laws.cpp cpp/src/dynamics/catalogue.cpp
  cpp/src/expr/mistakes.cpp cpp/src/expr/parser.cpp cpp/src/expr/statements.cpp
  cpp/src/fitting/problem.cpp cpp/src/skeleton/shooting.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_include_directories(iterata INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>)
target_link_libraries(iterata PUBLIC Eigen3::Eigen Threads::Threads)
set_target_properties(iterata PROPERTIES SYSTEM ON)
if(NOT APPLE)
  add_custom_command(TARGET iterata POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -DARCHIVE=$<TARGET_FILE:iterata> -DNM=${CMAKE_NM}
      -DOBJCOPY=${CMAKE_OBJCOPY} -P ${PROJECT_SOURCE_DIR}/cmake/privatise.cmake)
endif()

# The same source for each instruction set; the widest that the CPU has is picked at run time.
function(iterata_instruction_set name)
  file(GLOB vector_sources CONFIGURE_DEPENDS cpp/src/exec/simd/*.cpp)
  add_library(iterata_${name} OBJECT ${vector_sources})
  iterata_configure(iterata_${name})
  target_include_directories(iterata_${name} SYSTEM PRIVATE ${ITERATA_XSIMD_DIR})
  target_compile_definitions(iterata_${name} PRIVATE
    ITERATA_ISA=${name} ITERATA_ISA_NAME="${name}" ITERATA_ISA_TABLE=simd_${name})
  # Optimised in every build type, so that no inline function is left to be shared between sets.
  target_compile_options(iterata_${name} PRIVATE -O3 ${ARGN})
  target_sources(iterata PRIVATE $<TARGET_OBJECTS:iterata_${name}>)
endfunction()

iterata_instruction_set(baseline)
if(x86)
  target_compile_definitions(iterata PRIVATE ITERATA_X86)
  iterata_instruction_set(avx2 -mavx2 -mfma)
  iterata_instruction_set(avx512 -mavx512f -mavx512dq -mavx512cd -mfma -mprefer-vector-width=512)
endif()

if(ITERATA_INSTALL)
  include(cmake/install.cmake)
endif()

if(ITERATA_PYTHON)
  find_package(Python 3.14 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB bindings CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${bindings})
  iterata_configure(_core)
  # pybind11's own code takes longer to compile than any of our bindings, so they share it.
  set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)
  target_link_libraries(_core PRIVATE iterata)
  # The standard library's templates ignore the visibility preset, and could be taken for torch's.
  if(APPLE)
    target_link_options(_core PRIVATE LINKER:-exported_symbol,_PyInit__core)
  else()
    file(CONFIGURE OUTPUT exports.map CONTENT "{ global: PyInit__core; local: *; };\n")
    target_link_options(_core PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map)
  endif()
  install(TARGETS _core DESTINATION iterata)
endif()

if(ITERATA_TESTS)
  enable_testing()
  file(GLOB tests CONFIGURE_DEPENDS cpp/tests/*.cpp)
  add_executable(iterata_tests ${tests})
  iterata_configure(iterata_tests)
  target_precompile_headers(iterata_tests PRIVATE ${common_headers})
  # It defines malloc, and must not see the C library's declaration.
  set_source_files_properties(cpp/tests/allocations.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  target_link_libraries(iterata_tests PRIVATE iterata)
  # GCC 12 warns of Eigen's loop over pairs, which an array of one number never enters.
  target_compile_options(iterata_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
  add_test(NAME iterata_tests COMMAND iterata_tests)

  # Other projects build these. They are here so that clang-tidy knows their flags.
  file(GLOB outside CONFIGURE_DEPENDS cpp/tests/*/*.cpp examples/*/*.cpp)
  add_library(iterata_outside OBJECT EXCLUDE_FROM_ALL ${outside})
  target_link_libraries(iterata_outside PRIVATE iterata)

  file(GLOB benchmarks CONFIGURE_DEPENDS benchmarks/cpp/*.cpp)
  add_executable(iterata_benchmark EXCLUDE_FROM_ALL ${benchmarks})
  target_link_libraries(iterata_benchmark PRIVATE iterata)
  set_source_files_properties(benchmarks/cpp/textbook.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
endif()
