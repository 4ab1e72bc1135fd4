aqlprof_add_part(pm4 disassemble.cpp USES aqlprof_hw)
