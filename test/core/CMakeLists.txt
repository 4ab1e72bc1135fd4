aqlprof_add_test(core_test disassemble_test.cpp tables_test.cpp USES aqlprof_pmc)
aqlprof_add_fuzzer(disassemble_fuzzer disassemble_fuzzer.cpp USES aqlprof_pm4)

if(AQLPROF_BUILD_TOOLS AND AQLPROF_BUILD_TESTS)
  aqlprof_add_test(packets_test packets_command_test.cpp USES aqlprof)
  add_dependencies(packets_test aqlprof_command)
endif()
