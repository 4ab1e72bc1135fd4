add_library(aqlprof_rig STATIC client.cpp rig.cpp)
target_link_libraries(aqlprof_rig PUBLIC aqlprof_sim_gpu aqlprof_fake_hsa hsa-amd-aqlprofile64 aqlprof)

aqlprof_add_test(sim_gpu_test checks_test.cpp commands.cpp counters_test.cpp stream_test.cpp trace_test.cpp
  USES aqlprof_rig aqlprof_decode)

if(AQLPROF_BUILD_TESTS)
  find_package(rapidcheck REQUIRED)
endif()
aqlprof_add_test(library_on_model_test
  audit.cpp library_counters_test.cpp library_stream_test.cpp library_trace_test.cpp
  USES aqlprof_rig aqlprof_decode rapidcheck)

aqlprof_add_benchmark(device_benchmark device_benchmark.cpp USES aqlprof_rig)
