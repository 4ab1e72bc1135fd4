aqlprof_add_part(sim_launch launch.cpp provenance.cpp system_files.cpp
  USES aqlprof_sim_chip aqlprof_sim_events aqlprof_sim_gpu)

# A plug-in that is built with AddressSanitizer needs its runtime loaded first, in any program.
if(AQLPROF_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_compile_definitions(aqlprof_sim_launch PRIVATE AQLPROF_SANITIZER_RUNTIME="${runtime}")
endif()
