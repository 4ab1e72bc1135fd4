if(NOT AQLPROF_BUILD_TESTS)
  return()
endif()

add_executable(session_test session_test.cpp)
target_link_libraries(session_test PRIVATE aqlprof aqlprof_hsa_app GTest::gmock GTest::gtest_main)
target_compile_options(session_test PRIVATE -O0)
add_dependencies(session_test aqlprof_command aqlprof-sim aqlprof_example_region)
aqlprof_add_to_group(simulator_tests session_test)
add_test(NAME session_test COMMAND aqlprof_command sim --gpu gfx90a,gfx1030 -- $<TARGET_FILE:session_test> --gtest_brief=1)
add_test(NAME session_test.gfx1100
  COMMAND aqlprof_command sim --gpu gfx90a,gfx1100 -- $<TARGET_FILE:session_test> --gtest_brief=1)
add_test(NAME session_example
  COMMAND aqlprof_command sim --gpu gfx90a --execute -- $<TARGET_FILE:aqlprof_example_region>)
set_tests_properties(session_test session_test.gfx1100 session_example PROPERTIES LABELS simulator TIMEOUT 1500)
set_tests_properties(session_test.gfx1100 PROPERTIES SKIP_REGULAR_EXPRESSION "ROCR. does not know")
set_tests_properties(session_example PROPERTIES PASS_REGULAR_EXPRESSION "SQ_WAVES: 1000\n")
