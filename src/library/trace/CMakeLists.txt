aqlprof_add_part(trace ctrl_unit.cpp markers.cpp mode_unit.cpp packets.cpp plan.cpp results.cpp settings.cpp
  USES aqlprof_pm4)
