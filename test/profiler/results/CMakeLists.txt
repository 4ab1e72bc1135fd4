aqlprof_add_test(report_test command_test.cpp files_test.cpp merge_test.cpp units_test.cpp saved_run.cpp
  USES aqlprof_writers)
aqlprof_add_test(page_test page_test.cpp saved_run.cpp USES aqlprof_writers LABELS browser)
if(AQLPROF_BUILD_TESTS)
  add_dependencies(report_test aqlprof_command)
  target_compile_definitions(report_test PRIVATE SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_definitions(page_test PRIVATE SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(page_test PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
endif()

aqlprof_add_benchmark(report_benchmark report_benchmark.cpp saved_run.cpp USES aqlprof_writers)
