aqlprof_add_kernel(tool_test_kernels kernels.cl TARGETS gfx900 gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1201)

add_executable(tool_test_app app.cpp ../../../support/hsakmt_leaks.cpp)
target_link_libraries(tool_test_app PRIVATE aqlprof_hsa_app)
target_compile_definitions(tool_test_app PRIVATE TEST_KERNEL_DIR="${tool_test_kernels_DIR}")
target_compile_options(tool_test_app PRIVATE -O0)
add_dependencies(tool_test_app tool_test_kernels)
set(tool_test_kernels_DIR ${tool_test_kernels_DIR} PARENT_SCOPE)
