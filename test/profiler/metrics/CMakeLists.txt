aqlprof_add_test(metrics_test
  c_api_test.cpp c_client.c catalogue_test.cpp command_test.cpp definitions_test.cpp formula_test.cpp
  planner_test.cpp
  USES aqlprof_metrics aqlprof aqlprof_fake_hsa)
if(TARGET metrics_test)
  add_dependencies(metrics_test aqlprof_command aqlprof-sim)
endif()

aqlprof_add_benchmark(planner_benchmark planner_benchmark.cpp USES aqlprof_metrics)
aqlprof_add_fuzzer(formula_fuzzer formula_fuzzer.cpp USES aqlprof_metrics)
aqlprof_add_fuzzer(definitions_fuzzer definitions_fuzzer.cpp USES aqlprof_metrics)
