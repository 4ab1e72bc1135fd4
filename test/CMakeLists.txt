if(AQLPROF_BUILD_TESTS)
  find_package(GTest REQUIRED)
endif()
if(AQLPROF_BUILD_BENCHMARKS)
  find_package(benchmark REQUIRED)
endif()

foreach(folder support library/hw library/pm4 library/api library/stream)
  add_subdirectory(${folder})
endforeach()
if(AQLPROF_BUILD_TOOLS)
  target_link_libraries(aqlprof_test_support INTERFACE aqlprof_shared_fmt)
  foreach(folder
      base profiler/writers
      isa simulator/execute simulator/gpu simulator/model simulator/driver simulator/checks simulator/libraries simulator/speed
      simulator/coverage simulator/generated simulator/matrix
      profiler/decode profiler/metrics profiler/records profiler/tool profiler/results profiler/run profiler/selftest profiler/cli
      profiler/diff profiler/monitor profiler/sampling python
      profiler/analysis architecture end_to_end manual)
    add_subdirectory(${folder})
  endforeach()
endif()
