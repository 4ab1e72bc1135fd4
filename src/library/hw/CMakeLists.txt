aqlprof_add_part(hw block.cpp chip.cpp family.cpp register_tables.cpp registers.cpp streaming.cpp target.cpp topology.cpp)
