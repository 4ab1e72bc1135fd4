if(NOT AQLPROF_BUILD_TESTS)
  return()
endif()

aqlprof_add_test(selftest_test selftest_test.cpp USES aqlprof_selftest LABELS simulator)
add_dependencies(selftest_test aqlprof_command aqlprof-sim aqlprof-tool)
