find_package(Threads REQUIRED)
aqlprof_add_part(stream decoder.cpp descriptor.cpp drain.cpp packets.cpp plan.cpp USES aqlprof_pmc Threads::Threads)
