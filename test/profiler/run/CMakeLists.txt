aqlprof_add_fuzzer(run_input_fuzzer input_fuzzer.cpp USES aqlprof_run)
if(NOT AQLPROF_BUILD_TESTS)
  return()
endif()

aqlprof_add_test(run_request_test request_test.cpp USES aqlprof_run)

# Stands for AMD's library, which a profiler finds first through its RPATH.
add_library(run_other_library MODULE other_library.c)
set_target_properties(run_other_library PROPERTIES
  OUTPUT_NAME hsa-amd-aqlprofile64 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/other)
add_executable(run_other_profiler other_profiler.c)
target_link_libraries(run_other_profiler PRIVATE ${CMAKE_DL_LIBS})
target_link_options(run_other_profiler PRIVATE
  LINKER:--disable-new-dtags LINKER:-rpath,${CMAKE_CURRENT_BINARY_DIR}/other)

aqlprof_add_test(run_command_test command_test.cpp ending_test.cpp keeping_test.cpp machine_test.cpp spm_test.cpp
  LABELS simulator)
target_compile_definitions(run_command_test PRIVATE HSA_APP="$<TARGET_FILE:tool_test_app>"
  OTHER_LIBRARY="$<TARGET_FILE:run_other_library>" OTHER_PROFILER="$<TARGET_FILE:run_other_profiler>")
add_dependencies(run_command_test
  aqlprof_command aqlprof-redirect aqlprof-sim aqlprof-tool run_other_library run_other_profiler tool_test_app)

set(hip_app "")
if(AQLPROF_HIPCC)
  set(hip_app ${CMAKE_CURRENT_BINARY_DIR}/hip_streams)
  add_custom_command(OUTPUT ${hip_app} DEPENDS streams.hip VERBATIM
    COMMAND ${AQLPROF_HIPCC} -O1 --offload-arch=gfx90a --offload-arch=gfx1030
      ${CMAKE_CURRENT_SOURCE_DIR}/streams.hip -o ${hip_app})
  add_custom_target(run_hip_streams DEPENDS ${hip_app})
  add_dependencies(run_command_test run_hip_streams)
endif()
target_compile_definitions(run_command_test PRIVATE HIP_APP="${hip_app}")

# These need hipcc and mpirun. As tests of their own, they show in ctest's summary when they are skipped.
set_tests_properties(run_command_test PROPERTIES ENVIRONMENT GTEST_FILTER=-Hip.*:OpenMpi.*)
foreach(suite Hip OpenMpi)
  add_test(NAME run_command_test.${suite} COMMAND run_command_test --gtest_filter=${suite}.*)
  set_tests_properties(run_command_test.${suite} PROPERTIES
    LABELS simulator TIMEOUT 1500 SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]"
    ENVIRONMENT LSAN_OPTIONS=detect_leaks=0) # HIP and mpirun leak
endforeach()
# The label `simulator` is also run on a newer ROCR, on which an older HIP cannot start.
set_tests_properties(run_command_test.Hip PROPERTIES LABELS hip)

find_package(Python3 REQUIRED)
function(add_tracing_test suite label)
  add_test(NAME run_tracing_test.${suite}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/tracing_test.py $<TARGET_FILE:aqlprof_command>
      $<TARGET_FILE:tool_test_app> $<TARGET_FILE_DIR:tool_test_app>/traced ${suite})
  set_tests_properties(run_tracing_test.${suite} PROPERTIES
    LABELS ${label} TIMEOUT 1500 SKIP_REGULAR_EXPRESSION "OK \\(skipped" ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
endfunction()
add_tracing_test(OtherProfilersFlags simulator)
add_tracing_test(OpenMpi simulator)
add_tracing_test(Sanitizer simulator)
if(AQLPROF_HIPCC)
  add_tracing_test(Hip hip)
else()
  aqlprof_skip_test(run_tracing_test.Hip "hipcc is not installed")
endif()
