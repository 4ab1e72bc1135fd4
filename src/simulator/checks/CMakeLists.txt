aqlprof_add_part(sim_checks
  heap.cpp race_check.cpp report.cpp spin_loops.cpp wait_check.cpp
  USES aqlprof_sim_execute)
# They watch every instruction, so that unoptimised they are too slow even for tests.
target_compile_options(aqlprof_sim_checks PRIVATE -O2)
