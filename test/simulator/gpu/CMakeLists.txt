aqlprof_add_test(sim_gpu_test checks_test.cpp commands.cpp counters_test.cpp rig.cpp trace_test.cpp
  USES aqlprof_sim_gpu aqlprof_decode)

set(library_on_model aqlprof_sim_gpu aqlprof_fake_hsa hsa-amd-aqlprofile64 aqlprof)
if(AQLPROF_BUILD_TESTS)
  find_package(rapidcheck REQUIRED)
endif()
aqlprof_add_test(library_on_model_test
  audit.cpp client.cpp library_counters_test.cpp library_trace_test.cpp rig.cpp
  USES ${library_on_model} aqlprof_decode rapidcheck)

aqlprof_add_benchmark(device_benchmark client.cpp device_benchmark.cpp rig.cpp USES ${library_on_model})
