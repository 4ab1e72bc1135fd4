# The target `package`: a runtime and a development package, each as .deb and .rpm.
find_package(ROCmCMakeBuildTools QUIET NAMES ROCmCMakeBuildTools ROCM HINTS ${AQLPROF_ROCM_PREFIXES})
if(NOT ROCmCMakeBuildTools_FOUND)
  message(STATUS "rocm-cmake was not found, so no packages can be made.")
  return()
endif()

# The packages are no part of ROCm. They go under /usr, where ROCm has no files, and its library
# stays ahead of ours in the loader's search.
set(ROCM_DEP_ROCMCORE OFF CACHE BOOL "Make the packages depend on rocm-core")
set(CPACK_SET_DESTDIR OFF CACHE BOOL "Package for CMAKE_INSTALL_PREFIX")
set(CPACK_PACKAGING_INSTALL_PREFIX /usr CACHE PATH "Where the packages install")

set(CPACK_GENERATOR DEB RPM CACHE STRING "The kinds of package to make")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/packaging/cpack.cmake)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(ROCM_USE_DEV_COMPONENT ON)

include(ROCMCreatePackage)
rocm_create_package(NAME aqlprof DESCRIPTION ${PROJECT_DESCRIPTION} MAINTAINER "The aqlprof authors")
