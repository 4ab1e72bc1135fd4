# Compiler settings and output folders.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug or Release" FORCE)
  endif()
  # ROCm keeps its libraries in lib on every distribution.
  set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Library folder, relative to the prefix")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
include(GNUInstallDirs)

if(DEFINED ENV{CMAKE_DEBUG_TRACE})
  set(CMAKE_DEBUG_TRACE "$ENV{CMAKE_DEBUG_TRACE}" CACHE BOOL "Disassemble every packet on stderr" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${AQLPROF_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Its optimiser raises these falsely, inside the standard library and CLI11.
  add_compile_options(-Wno-maybe-uninitialized -Wno-restrict)
  # In a unity build it takes every source for a header.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
endif()
if(AQLPROF_SANITIZE)
  add_compile_options(-fsanitize=${AQLPROF_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${AQLPROF_SANITIZE})
endif()
if(AQLPROF_BUILD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Programs that do not ship, such as tests, stay in their own folders.
set(AQLPROF_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(AQLPROF_LIB_DIR ${PROJECT_BINARY_DIR}/lib)
set(AQLPROF_PLUGIN_DIR ${AQLPROF_LIB_DIR}/aqlprof)

# Not read from git, or every commit would rebuild everything.
set(AQLPROF_GIT_REVISION "" CACHE STRING "The revision that version.h names")
configure_file(${PROJECT_SOURCE_DIR}/include/aqlprofile-sdk/version.h.in include/aqlprofile-sdk/version.h)
