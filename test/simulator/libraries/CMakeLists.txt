# AMD's libraries on the simulator, beside the CPU. They are large, so each is tested only where it is installed.
if(NOT AQLPROF_BUILD_TESTS OR AQLPROF_SANITIZE)
  return()
endif()

# The rest of the arguments are for hipcc.
function(aqlprof_test_on_simulator library source header)
  find_file(found ${library}/${header} HINTS ${AQLPROF_ROCM_PREFIXES} PATH_SUFFIXES include NO_CACHE)
  if(NOT AQLPROF_HIPCC OR NOT found)
    aqlprof_skip_test(sim_${library} "it needs hipcc and lib${library}-dev")
    return()
  endif()
  aqlprof_add_hip_program(hip_${library} ${source} DEPENDS compare.h OPTIONS ${ARGN})
  foreach(gpu gfx90a gfx1030)
    add_test(NAME sim_${library}.${gpu}
      COMMAND aqlprof_command sim --gpu ${gpu} --execute --check-races -- ${hip_${library}_FILE})
    set_tests_properties(sim_${library}.${gpu} PROPERTIES LABELS libraries TIMEOUT 1500)
  endforeach()
endfunction()

aqlprof_test_on_simulator(rocsparse sparse.hip rocsparse.h --cuda-host-only -lrocsparse)
aqlprof_test_on_simulator(rocrand random.hip rocrand.h -w -lrocrand)
aqlprof_test_on_simulator(rocprim primitives.hip rocprim.hpp)
