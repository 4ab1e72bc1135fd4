aqlprof_add_part(pmc event.cpp plan.cpp read.cpp samples.cpp start_stop.cpp USES aqlprof_pm4)
