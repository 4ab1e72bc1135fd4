aqlprof_add_part(base output_file.cpp process.cpp USES fmt::fmt)
