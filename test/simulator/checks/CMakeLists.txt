if(NOT AQLPROF_BUILD_TESTS)
  return()
endif()

set(families gfx906 gfx90a gfx942 gfx1030 gfx1100 gfx1201)
# clang 21 and later keep a callable twin of each kernel, and warn that it cannot use LDS.
aqlprof_add_kernel(race_kernels races.cl TARGETS ${families} OPTIONS -cl-std=CL2.0 -w)
aqlprof_add_kernel(wait_kernels waits.cl TARGETS ${families} OPTIONS -w)
aqlprof_add_test(sim_checks_test checks_test.cpp USES aqlprof_bare_gpu aqlprof_sim_checks)
target_compile_definitions(sim_checks_test PRIVATE
  RACE_KERNEL_DIR="${race_kernels_DIR}" WAIT_KERNEL_DIR="${wait_kernels_DIR}")
add_dependencies(sim_checks_test race_kernels wait_kernels)

aqlprof_add_kernel(store_kernels store.cl TARGETS ${families} OPTIONS -g)
add_executable(sim_store store.cpp)
target_link_libraries(sim_store PRIVATE aqlprof_hsa_app)
aqlprof_add_test(sim_runtime_test runtime_test.cpp USES aqlprof_isa LABELS simulator)
target_compile_definitions(sim_runtime_test PRIVATE
  STORE="$<TARGET_FILE:sim_store>" STORE_KERNEL_DIR="${store_kernels_DIR}")
add_dependencies(sim_runtime_test aqlprof_command aqlprof-sim sim_store store_kernels)

if(NOT AQLPROF_HIPCC)
  aqlprof_skip_test(sim_hip_test "hipcc is not installed")
  return()
endif()

aqlprof_add_hip_program(hip_right right.hip OPTIONS -g)
aqlprof_add_hip_program(hip_wrong wrong.hip OPTIONS -g)
aqlprof_add_test(sim_hip_test hip_test.cpp LABELS hip)
target_compile_definitions(sim_hip_test PRIVATE
  RIGHT="${hip_right_FILE}" WRONG="${hip_wrong_FILE}" SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(sim_hip_test aqlprof_command aqlprof-sim hip_right hip_wrong)
set_tests_properties(sim_hip_test PROPERTIES ENVIRONMENT LSAN_OPTIONS=detect_leaks=0) # HIP leaks
