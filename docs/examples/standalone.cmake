# Installed as CMakeLists.txt. Builds the examples against an installed aqlprof:
#   cmake -S PREFIX/share/doc/aqlprof/examples -B build -DCMAKE_PREFIX_PATH=PREFIX -DGPUS="gfx90a;gfx942"
#   cmake --build build
cmake_minimum_required(VERSION 3.22)
project(aqlprof_examples LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
set(GPUS gfx90a CACHE STRING "The targets to compile the kernel for")

find_package(aqlprof 1.0 REQUIRED)
find_package(hsa-runtime64 REQUIRED)
foreach(example counters trace stream plain saxpy region)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE aqlprof::aqlprofile hsa-runtime64::hsa-runtime64 ${CMAKE_DL_LIBS})
  target_compile_definitions(${example} PRIVATE KERNEL_DIR="${PROJECT_BINARY_DIR}")
endforeach()
target_link_libraries(region PRIVATE aqlprof::aqlprof)

find_program(CLANG NAMES amdclang clang-22 clang-21 clang-20 clang-19 clang HINTS /opt/rocm/bin REQUIRED)
foreach(gpu ${GPUS})
  add_custom_target(${gpu} ALL VERBATIM COMMAND ${CLANG} -x cl -cl-no-stdinc --target=amdgcn-amd-amdhsa
    -mcpu=${gpu} -mcode-object-version=4 -nogpulib -O2 ${PROJECT_SOURCE_DIR}/kernels.cl -o ${gpu}.hsaco)
endforeach()
