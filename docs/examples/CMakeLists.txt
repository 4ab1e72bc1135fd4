aqlprof_add_kernel(aqlprof_example_kernels kernels.cl)

# hsa_app.h and the kernels, which tests use too.
add_library(aqlprof_hsa_app INTERFACE)
target_include_directories(aqlprof_hsa_app INTERFACE .)
target_link_libraries(aqlprof_hsa_app INTERFACE aqlprof_headers hsa-runtime64::hsa-runtime64 ${CMAKE_DL_LIBS})
target_compile_definitions(aqlprof_hsa_app INTERFACE KERNEL_DIR="${aqlprof_example_kernels_DIR}")
add_dependencies(aqlprof_hsa_app aqlprof_example_kernels)

foreach(example counters trace stream plain saxpy region)
  add_executable(aqlprof_example_${example} ${example}.cpp)
  target_link_libraries(aqlprof_example_${example} PRIVATE aqlprof_hsa_app)
  set_target_properties(aqlprof_example_${example} PROPERTIES
    OUTPUT_NAME ${example} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

# ROCR loads the library for the first example. The next two call it directly.
add_dependencies(aqlprof_example_counters hsa-amd-aqlprofile64)
target_link_libraries(aqlprof_example_trace PRIVATE hsa-amd-aqlprofile64)
target_link_libraries(aqlprof_example_stream PRIVATE hsa-amd-aqlprofile64)
target_link_libraries(aqlprof_example_region PRIVATE aqlprof)
