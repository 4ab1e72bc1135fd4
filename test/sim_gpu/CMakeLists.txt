aqlprof_add_test(sim_gpu_test checks_test.cpp commands.cpp counters_test.cpp rig.cpp trace_test.cpp
  USES aqlprof_sim_gpu aqlprof_decode)
