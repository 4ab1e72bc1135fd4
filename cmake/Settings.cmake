# Compiler settings, output folders and the HSA runtime.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug or Release" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${AQLPROF_WERROR}>:-Werror>)
if(AQLPROF_SANITIZE)
  add_compile_options(-fsanitize=${AQLPROF_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${AQLPROF_SANITIZE})
endif()
if(AQLPROF_BUILD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# ROCm keeps its libraries in lib on every distribution.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Library folder, relative to the prefix")
include(GNUInstallDirs)

# Programs that do not ship, such as tests, stay in their own folders.
set(AQLPROF_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(AQLPROF_LIB_DIR ${PROJECT_BINARY_DIR}/lib)
set(AQLPROF_PLUGIN_DIR ${AQLPROF_LIB_DIR}/aqlprof)

find_package(hsa-runtime64 REQUIRED)

# Our headers and ROCR's, without ROCR itself: code that is loaded into an application must never
# bring in a second copy of the runtime.
add_library(aqlprof_headers INTERFACE)
target_include_directories(aqlprof_headers INTERFACE
  ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)
target_include_directories(aqlprof_headers SYSTEM INTERFACE
  $<TARGET_PROPERTY:hsa-runtime64::hsa-runtime64,INTERFACE_INCLUDE_DIRECTORIES>)

# Not read from git, or every commit would rebuild everything. Packaging sets it.
set(AQLPROF_GIT_REVISION "" CACHE STRING "The revision that version.h names")
configure_file(${PROJECT_SOURCE_DIR}/include/aqlprofile-sdk/version.h.in include/aqlprofile-sdk/version.h)
