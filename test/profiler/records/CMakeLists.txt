aqlprof_add_test(records_test names_test.cpp protocol_test.cpp USES aqlprof_records)
aqlprof_add_fuzzer(records_fuzzer records_fuzzer.cpp USES aqlprof_records)
if(AQLPROF_BUILD_TESTS)
  target_compile_definitions(records_test PRIVATE
    VERSION_1_DIR="${CMAKE_CURRENT_SOURCE_DIR}/../results/version-1/out_records")
endif()
