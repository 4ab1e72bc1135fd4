aqlprof_add_test(stream_test ../api/harness.cpp decoder_test.cpp packets_test.cpp
  USES hsa-amd-aqlprofile64 aqlprof_pm4 aqlprof_fake_hsa)
aqlprof_add_test(stream_drain_test ../api/harness.cpp drain_test.cpp
  USES hsa-amd-aqlprofile64 aqlprof_pm4 aqlprof_fake_hsa LABELS threads)
aqlprof_add_benchmark(stream_benchmark stream_benchmark.cpp USES hsa-amd-aqlprofile64 aqlprof_stream)
