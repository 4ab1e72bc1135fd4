aqlprof_add_part(pm4 disassemble.cpp writer.cpp USES aqlprof_hw)
