aqlprof_add_test(decode_test token_test.cpp marker_test.cpp damage_test.cpp c_api_test.cpp command_test.cpp
  USES aqlprof_decode aqlprof)
if(TARGET decode_test)
  add_dependencies(decode_test aqlprof_command)
endif()

aqlprof_add_benchmark(decode_benchmark decode_benchmark.cpp USES aqlprof_decode)
aqlprof_add_fuzzer(decode_fuzzer decode_fuzzer.cpp USES aqlprof_decode)

aqlprof_add_kernel(paths_kernels paths.S TARGETS gfx900 gfx1030 gfx1100 gfx1201
  OPTIONS -x assembler -g -Qunused-arguments)
aqlprof_add_test(paths_test paths_test.cpp USES aqlprof_paths)
aqlprof_add_benchmark(paths_benchmark paths_benchmark.cpp USES aqlprof_paths)
foreach(program paths_test paths_benchmark)
  if(TARGET ${program})
    target_compile_definitions(${program} PRIVATE PATHS_KERNEL_DIR="${paths_kernels_DIR}")
    add_dependencies(${program} paths_kernels aqlprof_command)
  endif()
endforeach()
