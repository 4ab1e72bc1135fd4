cmake_minimum_required(VERSION 3.22)
project(aqlprof VERSION 1.0.0 LANGUAGES C CXX
  DESCRIPTION "Performance counters and thread traces for AMD GPUs")

option(AQLPROF_BUILD_TOOLS "Build the command, libaqlprof, the tool library and the simulator"
  ${PROJECT_IS_TOP_LEVEL})
option(AQLPROF_BUILD_TESTS "Build the tests" OFF)
option(AQLPROF_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(AQLPROF_BUILD_FUZZERS "Build the libFuzzer targets (needs clang)" OFF)
option(AQLPROF_WERROR "Treat warnings as errors" OFF)
set(AQLPROF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Settings)
include(Hsa)
include(Targets)

add_subdirectory(src/library)

if(AQLPROF_BUILD_TOOLS)
  find_package(nlohmann_json REQUIRED)
  find_package(Threads REQUIRED)
  find_package(yaml-cpp REQUIRED)
  include(Fmt)
  include(Kernels)
  include(Llvm)
  foreach(wing base isa simulator profiler)
    add_subdirectory(src/${wing})
  endforeach()
  add_subdirectory(docs/examples)
endif()

if(AQLPROF_BUILD_TESTS OR AQLPROF_BUILD_BENCHMARKS OR AQLPROF_BUILD_FUZZERS)
  enable_testing()
  add_subdirectory(test)
endif()

add_subdirectory(packaging)
if(PROJECT_IS_TOP_LEVEL)
  include(Packages)
endif()
