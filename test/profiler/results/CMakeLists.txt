add_library(aqlprof_saved_run STATIC saved_run.cpp)
target_link_libraries(aqlprof_saved_run PUBLIC aqlprof_test_support aqlprof_writers)

aqlprof_add_test(results_test command_test.cpp merge_test.cpp occupancy_test.cpp spm_test.cpp
  USES aqlprof_saved_run aqlprof_stream)
if(AQLPROF_BUILD_TESTS)
  add_dependencies(results_test aqlprof_command)
  target_compile_definitions(results_test PRIVATE SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
endif()
