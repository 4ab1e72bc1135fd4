if(NOT AQLPROF_BUILD_TESTS)
  return()
endif()

aqlprof_add_test(packets_test packets_command_test.cpp USES aqlprof)
add_dependencies(packets_test aqlprof_command)
