aqlprof_add_test(tool_test fake_runtime.cpp gate_test.cpp queue_test.cpp runtime_test.cpp
  USES aqlprof_records aqlprof_tool_core)
aqlprof_add_benchmark(tool_benchmark fake_runtime.cpp tool_benchmark.cpp USES aqlprof_records aqlprof_tool_core)
if(NOT AQLPROF_BUILD_TESTS OR NOT AQLPROF_KERNEL_COMPILER)
  return()
endif()

add_subdirectory(apps)
aqlprof_add_benchmark(calls_benchmark calls_benchmark.cpp USES aqlprof_records)
if(AQLPROF_BUILD_BENCHMARKS)
  target_compile_definitions(calls_benchmark PRIVATE
    TOOL_TEST_APP="$<TARGET_FILE:tool_test_app>" TEST_APPS_DIR="${CMAKE_CURRENT_BINARY_DIR}/apps")
  add_dependencies(calls_benchmark aqlprof_command aqlprof-sim aqlprof-tool tool_test_app tool_test_hip7)
endif()

aqlprof_add_test(tool_simulator_test application_test.cpp guest_test.cpp host_test.cpp newer_runtime_test.cpp
  trace_test.cpp
  USES aqlprof_decode aqlprof_sim_launch aqlprof_records LABELS simulator)
target_compile_definitions(tool_simulator_test PRIVATE
  TOOL_TEST_APP="$<TARGET_FILE:tool_test_app>" TEST_KERNEL_DIR="${tool_test_kernels_DIR}"
  TEST_APPS_DIR="${CMAKE_CURRENT_BINARY_DIR}/apps" SANITIZERS="${AQLPROF_SANITIZE}")
add_dependencies(tool_simulator_test aqlprof_command aqlprof-redirect aqlprof-sim aqlprof-tool tool_test_app
  tool_test_demanding tool_test_sanitized
  tool_test_hip5 tool_test_hip7 tool_test_hip7_grown tool_test_hip9
  tool_test_newer_rocr tool_test_own_profiler tool_test_sdk_roctx)
if(AQLPROF_HIPCC)
  add_dependencies(tool_simulator_test tool_test_traced)
endif()

# Apart, since the label `simulator` is also run on a newer ROCR, on which an older HIP cannot start.
set_tests_properties(tool_simulator_test PROPERTIES ENVIRONMENT GTEST_FILTER=-RealHip.*)
add_test(NAME tool_simulator_test.RealHip COMMAND tool_simulator_test --gtest_filter=RealHip.*)
set_tests_properties(tool_simulator_test.RealHip PROPERTIES
  LABELS hip TIMEOUT 1500 SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]" ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
