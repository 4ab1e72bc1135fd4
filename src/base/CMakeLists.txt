aqlprof_add_part(base escape.cpp output_file.cpp parse.cpp process.cpp readable.cpp small_file.cpp words.cpp
  duration.cpp preload.cpp progress.cpp text_output.cpp text_table.cpp
  USES aqlprof_fmt)

# A plug-in that is built with AddressSanitizer needs its runtime loaded first, in any program.
if(AQLPROF_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set_source_files_properties(preload.cpp PROPERTIES COMPILE_DEFINITIONS AQLPROF_SANITIZER_RUNTIME="${runtime}")
endif()
