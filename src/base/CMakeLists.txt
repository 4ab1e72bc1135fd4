aqlprof_add_part(base escape.cpp output_file.cpp parse.cpp process.cpp readable.cpp small_file.cpp words.cpp
  progress.cpp text_output.cpp text_table.cpp
  USES fmt::fmt-header-only)
