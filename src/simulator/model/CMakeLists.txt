aqlprof_add_part(sim_events events.cpp)

aqlprof_add_part(sim_model
  access_counts.cpp coalescer.cpp instruction_counts.cpp lds_banks.cpp
  address_map.cpp cache.cpp l2.cpp memory_system.cpp
  hardware.cpp issue_clock.cpp layout.cpp processors.cpp wave_log.cpp
  engine_trace.cpp wave_path.cpp
  model.cpp workgroup_model.cpp
  USES aqlprof_sim_events aqlprof_sim_execute aqlprof_sim_gpu)
# It sees every instruction, so it has to keep up with the interpreter. As one file, its steps are inlined.
target_compile_options(aqlprof_sim_model PRIVATE -O2 -ftree-vectorize)
set_target_properties(aqlprof_sim_model PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
