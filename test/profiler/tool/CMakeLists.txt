aqlprof_add_test(tool_test fake_runtime.cpp queue_test.cpp runtime_test.cpp USES aqlprof_records aqlprof_tool_core)
aqlprof_add_benchmark(tool_benchmark fake_runtime.cpp tool_benchmark.cpp USES aqlprof_tool_core)

if(AQLPROF_BUILD_TESTS AND AQLPROF_KERNEL_COMPILER)
  add_subdirectory(apps)
  aqlprof_add_test(tool_simulator_test application_test.cpp trace_test.cpp
    USES aqlprof_decode aqlprof_sim_launch aqlprof_records LABELS simulator)
  target_compile_definitions(tool_simulator_test PRIVATE
    TOOL_TEST_APP="$<TARGET_FILE:tool_test_app>" TEST_KERNEL_DIR="${tool_test_kernels_DIR}"
    SANITIZERS="${AQLPROF_SANITIZE}")
  add_dependencies(tool_simulator_test aqlprof-sim aqlprof-tool tool_test_app)
endif()
