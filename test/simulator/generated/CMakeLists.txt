find_package(Python3 REQUIRED)
# The kernels use built-in functions that came with clang 19, the first that knows gfx1152.
if(NOT AQLPROF_BUILD_TESTS OR NOT gfx1152 IN_LIST AQLPROF_KERNEL_TARGETS)
  return()
endif()

add_executable(run_kernel run_kernel.cpp)
target_link_libraries(run_kernel PRIVATE aqlprof_bare_gpu aqlprof_sim_checks)
add_test(NAME generated_kernels
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py ${AQLPROF_KERNEL_COMPILER}
    $<TARGET_FILE:run_kernel> --known ${AQLPROF_KERNEL_TARGETS})
