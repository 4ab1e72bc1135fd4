aqlprof_add_part(sim_gpu
  blocks.cpp bus.cpp command_processor.cpp counter_bank.cpp counters.cpp device.cpp
  floorplan.cpp memory.cpp pattern.cpp register_map.cpp targets.cpp tokens.cpp
  trace_unit.cpp tracer.cpp waves.cpp
  stream_lanes.cpp stream_ring.cpp streamer.cpp
  USES aqlprof_pm4 aqlprof_fmt)
