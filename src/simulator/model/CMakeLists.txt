aqlprof_add_part(sim_events events.cpp events_gfx9.cpp events_rdna.cpp)
