aqlprof_add_kernel(isa_test_kernels inlined.cl TARGETS gfx90a gfx1030 OPTIONS -g)

aqlprof_add_test(isa_test code_object_test.cpp disassembler_test.cpp USES aqlprof_hw aqlprof_isa)
if(TARGET isa_test)
  target_compile_definitions(isa_test PRIVATE TEST_KERNEL_DIR="${isa_test_kernels_DIR}")
  add_dependencies(isa_test isa_test_kernels)
endif()
