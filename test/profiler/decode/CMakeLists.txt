aqlprof_add_test(decode_test token_test.cpp marker_test.cpp damage_test.cpp c_api_test.cpp command_test.cpp
  USES aqlprof_decode aqlprof)
if(TARGET decode_test)
  add_dependencies(decode_test aqlprof_command)
endif()

aqlprof_add_benchmark(decode_benchmark decode_benchmark.cpp USES aqlprof_decode)
aqlprof_add_fuzzer(decode_fuzzer decode_fuzzer.cpp USES aqlprof_decode)
