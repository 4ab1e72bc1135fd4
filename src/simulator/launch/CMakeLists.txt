aqlprof_add_part(sim_launch launch.cpp provenance.cpp system_files.cpp
  USES aqlprof_shared_fmt aqlprof_sim_chip aqlprof_sim_events aqlprof_sim_gpu)
