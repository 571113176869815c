# The C++ package. A Python build leaves it out, unless asked with `--component library`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(component COMPONENT library)
if(ITERATA_PYTHON)
  list(APPEND component EXCLUDE_FROM_ALL)
endif()
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/iterata)
set(eigen_folder ${CMAKE_INSTALL_INCLUDEDIR}/iterata/eigen3)

if(eigen_is_fetched)
  install(DIRECTORY ${eigen_SOURCE_DIR}/Eigen DESTINATION ${eigen_folder} ${component})
endif()
# Eigen's headers call 3.4 major version 4, and 5.0 major version 5.
if(Eigen3_VERSION MATCHES "^(3\\.)?([0-9]+)")
  set(eigen_series ${CMAKE_MATCH_0})
  target_compile_definitions(iterata INTERFACE $<INSTALL_INTERFACE:ITERATA_EIGEN_MAJOR=${CMAKE_MATCH_2}>)
endif()

install(TARGETS iterata EXPORT iterataTargets ARCHIVE ${component}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/iterata TYPE INCLUDE ${component})
install(EXPORT iterataTargets NAMESPACE iterata:: DESTINATION ${package_folder} ${component})

configure_package_config_file(cmake/iterataConfig.cmake.in package/iterataConfig.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS eigen_folder)
write_basic_package_version_file(package/iterataConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder} ${component})
