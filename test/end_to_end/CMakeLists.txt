if(NOT AQLPROF_BUILD_TESTS)
  return()
endif()

# One program, which tests whatever GPUs it is given.
add_executable(end_to_end_test
  rig.cpp v2_counters.cpp rocprofiler_sdk_test.cpp rocprofiler_v1_test.cpp stream_test.cpp trace_test.cpp)
target_link_libraries(end_to_end_test PRIVATE
  aqlprof_decode aqlprof_hsa_app aqlprof_test_support hsa-amd-aqlprofile64 GTest::gmock)
target_compile_options(end_to_end_test PRIVATE -O0)
add_dependencies(end_to_end_test aqlprof_command aqlprof-sim)

add_test(NAME end_to_end.hardware COMMAND end_to_end_test)
set_tests_properties(end_to_end.hardware PROPERTIES LABELS hardware SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 1500
  ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${AQLPROF_LIB_DIR})

# Further arguments are VARIABLE=VALUE. The test is skipped if the loaded ROCR is too old for a chip.
function(add_simulated_run name gpus)
  add_test(NAME end_to_end.${name} COMMAND aqlprof_command sim --gpu ${gpus} --
    env ${ARGN} $<TARGET_FILE:end_to_end_test> --gtest_brief=1)
  set_tests_properties(end_to_end.${name} PROPERTIES LABELS simulator TIMEOUT 1500
    SKIP_REGULAR_EXPRESSION "ROCR. does not know")
endfunction()

foreach(gpus gfx90a gfx1030 gfx942 gfx1100 gfx1200 gfx1201 gfx942-qpx gfx942-cpx gfx1030-harvested
    gfx1100-harvested gfx1151-harvested gfx1201-harvested gfx906,gfx1010)
  add_simulated_run(${gpus} ${gpus})
endforeach()

# The runtime takes this RDNA1 chip for an RDNA2 one, whose registers differ.
add_simulated_run(gfx1012-as-gfx1030 gfx1012 HSA_OVERRIDE_GFX_VERSION=10.3.0)
# No ROCR here knows this chip by its own name.
add_simulated_run(gfx950-as-gfx90a gfx950 HSA_OVERRIDE_GFX_VERSION=9.0.10)
add_simulated_run(gfx950-as-gfx942 gfx950 HSA_OVERRIDE_GFX_VERSION=9.4.2)
set_tests_properties(end_to_end.gfx950-as-gfx942 PROPERTIES SKIP_REGULAR_EXPRESSION "has an unrecognized id")

add_test(NAME end_to_end.stream_example COMMAND aqlprof_command sim --gpu gfx942 -- $<TARGET_FILE:aqlprof_example_stream>)
set_tests_properties(end_to_end.stream_example PROPERTIES LABELS simulator TIMEOUT 1500
  PASS_REGULAR_EXPRESSION "\n4000 waves on gfx942 .simulated.\n" SKIP_REGULAR_EXPRESSION "ROCR. does not know")
add_dependencies(end_to_end_test aqlprof_example_stream)
