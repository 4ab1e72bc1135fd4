aqlprof_add_benchmark(sim_dispatch_benchmark dispatch_benchmark.cpp USES aqlprof_hsa_app)
aqlprof_add_fuzzer(sim_chip_fuzzer chip_fuzzer.cpp USES aqlprof_sim_chip)
if(NOT AQLPROF_BUILD_TESTS)
  return()
endif()

add_executable(sim_misbehave misbehave.cpp)
target_link_libraries(sim_misbehave PRIVATE aqlprof_hsa_app hsa-amd-aqlprofile64)
target_compile_options(sim_misbehave PRIVATE -O0)

add_executable(sim_copy copy.cpp)
target_link_libraries(sim_copy PRIVATE aqlprof_hsa_app)

aqlprof_add_test(sim_command_test chip_test.cpp command_test.cpp USES aqlprof aqlprof_sim_chip LABELS simulator)
target_compile_definitions(sim_command_test PRIVATE
  CHIP_DIR="${CMAKE_CURRENT_SOURCE_DIR}" COPY="$<TARGET_FILE:sim_copy>" MISBEHAVE="$<TARGET_FILE:sim_misbehave>"
  COUNTERS_EXAMPLE="$<TARGET_FILE:aqlprof_example_counters>" TRACE_EXAMPLE="$<TARGET_FILE:aqlprof_example_trace>")
add_dependencies(sim_command_test
  aqlprof_command aqlprof-sim sim_copy sim_misbehave aqlprof_example_counters aqlprof_example_trace)

add_executable(sim_driver_test requests_test.cpp driver_test.cpp ../../support/hsakmt_leaks.cpp)
target_link_libraries(sim_driver_test PRIVATE aqlprof_hsa_app aqlprof_test_support GTest::gmock GTest::gtest_main)
target_include_directories(sim_driver_test SYSTEM PRIVATE ${LIBDRM_INCLUDE_DIR} $<TARGET_PROPERTY:aqlprof-sim,BINARY_DIR>)
target_compile_options(sim_driver_test PRIVATE -O0)
add_dependencies(sim_driver_test aqlprof_command aqlprof-sim)
add_test(NAME sim_driver_test WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND
  aqlprof_command sim --gpu slow.json,open.json,gfx906 -- $<TARGET_FILE:sim_driver_test> --gtest_brief=1)
add_test(NAME sim_driver_test.mainline WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND
  aqlprof_command sim --gpu mainline.json,gfx906 -- $<TARGET_FILE:sim_driver_test> --gtest_brief=1
  --gtest_filter=*Request*:Driver.Wakes*:Driver.Loses*)
set_tests_properties(sim_driver_test sim_driver_test.mainline PROPERTIES LABELS simulator TIMEOUT 1500)
