if(NOT AQLPROF_BUILD_BENCHMARKS)
  return()
endif()
find_package(Python3 REQUIRED)

aqlprof_add_kernel(speed_kernels kernels.cl TARGETS gfx90a OPTIONS -w)
add_executable(speed_launch launch.cpp)
target_link_libraries(speed_launch PRIVATE aqlprof_hsa_app)
target_compile_definitions(speed_launch PRIVATE SPEED_KERNEL_DIR="${speed_kernels_DIR}")
add_dependencies(speed_launch speed_kernels)

add_custom_target(beside_oclgrind USES_TERMINAL VERBATIM
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/beside_oclgrind.py
    $<TARGET_FILE:aqlprof_command> $<TARGET_FILE:speed_launch>)
