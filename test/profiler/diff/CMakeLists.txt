aqlprof_add_test(diff_test command_test.cpp spread_test.cpp USES aqlprof_diff aqlprof_saved_run)
if(AQLPROF_BUILD_TESTS)
  add_dependencies(diff_test aqlprof_command)
endif()
