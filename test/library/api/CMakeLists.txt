set(library hsa-amd-aqlprofile64 aqlprof_pm4 aqlprof_fake_hsa)

aqlprof_add_test(api_test
  binary_test.cpp clients_test.cpp counters_test.cpp harness.cpp layouts.c refusals_test.cpp trace_test.cpp v1_test.cpp
  USES ${library} ${CMAKE_DL_LIBS})
aqlprof_add_test(api_threads_test harness.cpp threads_test.cpp USES ${library} LABELS threads)
aqlprof_add_fuzzer(api_fuzzer api_fuzzer.cpp USES ${library})

if(AQLPROF_BUILD_BENCHMARKS)
  add_library(bare_walk SHARED bare_walk.cpp)
  target_link_libraries(bare_walk PRIVATE aqlprof_public_headers)
  # These load libraries by path. Linking ours would hide another's symbols behind its own.
  foreach(program library_benchmark library_ratios)
    aqlprof_add_benchmark(${program} ${program}.cpp workloads.cpp USES bare_walk ${CMAKE_DL_LIBS})
    add_dependencies(${program} hsa-amd-aqlprofile64)
  endforeach()
endif()

if(AQLPROF_BUILD_TESTS)
  add_executable(lifetime_app lifetime_app.cpp)
  target_link_libraries(lifetime_app PRIVATE aqlprof_test_support ${CMAKE_DL_LIBS})
  target_compile_definitions(api_test PRIVATE LIFETIME_APP="$<TARGET_FILE:lifetime_app>")
  add_dependencies(api_test lifetime_app)
endif()

if(AQLPROF_BUILD_TESTS)
  add_executable(packet_record packet_record.cpp)
  target_link_libraries(packet_record PRIVATE ${library})
  set(print_record env -u AQLPROFILE_READ_API $<TARGET_FILE:packet_record>)
  set(record ${CMAKE_CURRENT_SOURCE_DIR}/packet_record.txt)
  add_test(NAME packet_record
    COMMAND sh -c [["$@" | diff --unified --show-function-line=^== "$0" -]] ${record} ${print_record})
  add_custom_target(renew_packet_record COMMAND ${print_record} > ${record} DEPENDS packet_record)
endif()
