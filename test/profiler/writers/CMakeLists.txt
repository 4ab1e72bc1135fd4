aqlprof_add_test(writers_test files_test.cpp rocpd_test.cpp tracks_test.cpp USES aqlprof_saved_run)
aqlprof_add_test(page_test page_test.cpp USES aqlprof_saved_run LABELS browser)
if(AQLPROF_BUILD_TESTS)
  add_dependencies(writers_test aqlprof_command)
  target_compile_definitions(page_test PRIVATE SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(page_test PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
endif()

aqlprof_add_benchmark(report_benchmark report_benchmark.cpp USES aqlprof_saved_run)
