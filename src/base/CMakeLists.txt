aqlprof_add_part(base escape.cpp output_file.cpp parse.cpp process.cpp readable.cpp small_file.cpp words.cpp
  text_output.cpp
  USES fmt::fmt-header-only)
