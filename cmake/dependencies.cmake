# Eigen and xsimd come from the system, from the Python build requirements, or else are downloaded.
include(FetchContent)

find_package(Threads REQUIRED)

if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 CONFIG QUIET PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
endif()
set(eigen_is_fetched FALSE)
if(NOT TARGET Eigen3::Eigen OR (DEFINED Eigen3_VERSION AND Eigen3_VERSION VERSION_LESS 3.4))
  # A source folder with no CMake project in it, since only the headers are wanted.
  FetchContent_Declare(eigen SOURCE_SUBDIR headers-only
    URL https://gitlab.com/libeigen/eigen/-/archive/3.4.1/eigen-3.4.1.tar.gz)
  FetchContent_MakeAvailable(eigen)
  if(NOT TARGET Eigen3::Eigen)
    add_library(Eigen3::Eigen INTERFACE IMPORTED GLOBAL)
  endif()
  set_target_properties(Eigen3::Eigen PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ${eigen_SOURCE_DIR})
  set(eigen_is_fetched TRUE)
  set(Eigen3_VERSION 3.4.1)
endif()

function(iterata_check_xsimd result folder)
  file(STRINGS ${folder}/xsimd/config/xsimd_config.hpp major REGEX "define XSIMD_VERSION_MAJOR")
  string(REGEX MATCH "[0-9]+" major "${major}")
  if(major LESS 14)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_path(ITERATA_XSIMD_DIR xsimd/xsimd.hpp PATH_SUFFIXES pythran VALIDATOR iterata_check_xsimd)
if(NOT ITERATA_XSIMD_DIR)
  FetchContent_Declare(xsimd SOURCE_SUBDIR headers-only
    URL https://github.com/xtensor-stack/xsimd/archive/refs/tags/14.1.0.tar.gz)
  FetchContent_MakeAvailable(xsimd)
  set(ITERATA_XSIMD_DIR ${xsimd_SOURCE_DIR}/include)
endif()
