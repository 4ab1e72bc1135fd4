add_library(aqlprof_bare_gpu STATIC bare_gpu.cpp)
target_link_libraries(aqlprof_bare_gpu PUBLIC aqlprof_sim_execute aqlprof_test_support)

# Without -w, clang 22 warns of its own copy of each kernel that has local memory.
aqlprof_add_kernel(executor_kernels kernels.cl
  TARGETS gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1201 OPTIONS -w)
aqlprof_add_kernel(executor_wave64_kernels kernels.cl TARGETS gfx1030 gfx1100 gfx1201 OPTIONS -w -mwavefrontsize64)
aqlprof_add_kernel(instruction_kernels instructions.S
  TARGETS gfx900 gfx90a gfx942 gfx1030 gfx1100 gfx1201 OPTIONS -w -g -x assembler-with-cpp)

aqlprof_add_test(execute_test executor_test.cpp instructions_test.cpp USES aqlprof_bare_gpu)
if(TARGET execute_test)
  target_compile_definitions(execute_test PRIVATE KERNEL_DIR="${executor_kernels_DIR}"
    WAVE64_KERNEL_DIR="${executor_wave64_kernels_DIR}" ASSEMBLY_DIR="${instruction_kernels_DIR}")
  add_dependencies(execute_test executor_kernels executor_wave64_kernels instruction_kernels)
endif()
