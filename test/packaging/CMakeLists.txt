# A project of its own, which builds aqlprof's examples as any user of the library would.
#   cmake -DEXAMPLES=PREFIX/share/doc/aqlprof/examples   takes an installed aqlprof
#   cmake -DREPOSITORY=URL -DREVISION=COMMIT             builds the core library from git
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(aqlprof GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${REVISION})
  FetchContent_MakeAvailable(aqlprof)
  set(EXAMPLES ${aqlprof_SOURCE_DIR}/docs/examples)
else()
  find_package(aqlprof 1.0 REQUIRED)
  add_executable(by_cmake version.c)
  target_link_libraries(by_cmake PRIVATE aqlprof::aqlprof aqlprof::aqlprofile)

  find_package(PkgConfig REQUIRED)
  pkg_check_modules(aqlprof_pc REQUIRED IMPORTED_TARGET aqlprof)
  add_executable(by_pkg_config version.c)
  target_link_libraries(by_pkg_config PRIVATE PkgConfig::aqlprof_pc)
endif()

find_package(hsa-runtime64 REQUIRED)
foreach(example counters plain saxpy)
  add_executable(${example} ${EXAMPLES}/${example}.cpp)
  target_link_libraries(${example} PRIVATE aqlprof::aqlprofile hsa-runtime64::hsa-runtime64 ${CMAKE_DL_LIBS})
  target_compile_definitions(${example} PRIVATE KERNEL_DIR="${PROJECT_BINARY_DIR}")
endforeach()

find_program(CLANG NAMES amdclang clang-22 REQUIRED)
foreach(gpu gfx90a gfx942)
  add_custom_target(${gpu} ALL VERBATIM COMMAND ${CLANG} -x cl -cl-no-stdinc --target=amdgcn-amd-amdhsa
    -mcpu=${gpu} -mcode-object-version=4 -nogpulib -O2 ${EXAMPLES}/kernels.cl -o ${gpu}.hsaco)
endforeach()
