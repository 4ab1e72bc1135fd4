aqlprof_add_part(monitor display.cpp monitor.cpp sampler.cpp watch.cpp USES aqlprof_run aqlprof_sampling)

aqlprof_add_helper(aqlprof-sampler sampler_main.cpp USES aqlprof_sampling)
# It calls the runtime by dlsym alone, as a session does.
target_link_options(aqlprof-sampler PRIVATE LINKER:--no-as-needed)
# A RUNPATH, so that LD_LIBRARY_PATH can lead to another runtime. The monitor puts our library first there.
aqlprof_search_in(aqlprof-sampler $ORIGIN/..)
add_dependencies(aqlprof_monitor aqlprof-sampler)
