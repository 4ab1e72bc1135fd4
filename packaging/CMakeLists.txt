# What is installed beside the programs and libraries. No file names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(headers ${PROJECT_SOURCE_DIR}/include/aqlprofile-sdk ${PROJECT_BINARY_DIR}/include/aqlprofile-sdk)
set(modules hsa-amd-aqlprofile)
set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/aqlprof)
if(AQLPROF_BUILD_TOOLS)
  list(APPEND headers ${PROJECT_SOURCE_DIR}/include/aqlprof)
  list(APPEND modules aqlprof)
  install(FILES ../docs/aqlprof.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT runtime)
endif()

install(FILES ../LICENSE ../NOTICE DESTINATION ${documents} COMPONENT runtime)
install(DIRECTORY ${headers} TYPE INCLUDE COMPONENT devel FILES_MATCHING PATTERN *.h)
install(DIRECTORY ../docs/examples DESTINATION ${documents} COMPONENT devel
  PATTERN CMakeLists.txt EXCLUDE PATTERN standalone.cmake EXCLUDE)
install(FILES ../docs/examples/standalone.cmake DESTINATION ${documents}/examples RENAME CMakeLists.txt COMPONENT devel)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/aqlprof)
write_basic_package_version_file(aqlprof-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT aqlprof NAMESPACE aqlprof:: FILE aqlprof-targets.cmake DESTINATION ${package} COMPONENT devel)
install(FILES aqlprof-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/aqlprof-config-version.cmake ../cmake/Hsa.cmake
  DESTINATION ${package} COMPONENT devel)

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
# ROCR has no pkg-config file to require, so ours name its headers unless the compiler finds them anyway.
set(hsa_flags ${AQLPROF_HSA_INCLUDE_DIR})
list(REMOVE_ITEM hsa_flags ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
list(TRANSFORM hsa_flags PREPEND " -I")
list(JOIN hsa_flags "" hsa_flags)
foreach(module ${modules})
  configure_file(${module}.pc.in ${module}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${module}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT devel)
endforeach()
