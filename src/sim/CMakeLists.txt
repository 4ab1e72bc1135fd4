include(Embed)

add_subdirectory(gpu)

aqlprof_add_part(sim_chip chip.cpp USES fmt::fmt nlohmann_json::nlohmann_json)
aqlprof_embed(aqlprof_sim_chip chips.json)

aqlprof_add_part(sim_launch launch.cpp process.cpp system_files.cpp USES aqlprof_sim_chip aqlprof_sim_gpu)

# A plug-in that is built with AddressSanitizer needs its runtime loaded first, in any program.
if(AQLPROF_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_compile_definitions(aqlprof_sim_launch PRIVATE AQLPROF_SANITIZER_RUNTIME="${runtime}")
endif()

add_subdirectory(driver)
