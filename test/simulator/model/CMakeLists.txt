add_library(aqlprof_modelled_gpu STATIC modelled_gpu.cpp)
target_link_libraries(aqlprof_modelled_gpu PUBLIC aqlprof_bare_gpu aqlprof_rig aqlprof_sim_chip aqlprof_sim_model)

if(AQLPROF_BUILD_TESTS)
  aqlprof_add_kernel(model_kernels kernels.cl
    TARGETS gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1151 gfx1201)
  aqlprof_add_kernel(model_wave64_kernels kernels.cl TARGETS gfx1100 OPTIONS -mwavefrontsize64)
  aqlprof_add_test(sim_model_test events_test.cpp meaning_test.cpp parts_test.cpp traced_test.cpp
    USES aqlprof_modelled_gpu aqlprof_paths aqlprof_sim_launch)
  target_compile_definitions(sim_model_test PRIVATE
    KERNEL_DIR="${model_kernels_DIR}" WAVE64_KERNEL_DIR="${model_wave64_kernels_DIR}")
  add_dependencies(sim_model_test model_kernels model_wave64_kernels)

  add_executable(compare_with_silicon compare_with_silicon.cpp)
  target_link_libraries(compare_with_silicon PRIVATE aqlprof_modelled_gpu aqlprof_sim_launch nlohmann_json::nlohmann_json)
  target_compile_options(compare_with_silicon PRIVATE -O0)
endif()

if(AQLPROF_BUILD_BENCHMARKS)
  aqlprof_add_kernel(model_speed_kernels ../speed/kernels.cl TARGETS gfx90a gfx1100 OPTIONS -w)
  aqlprof_add_benchmark(sim_model_benchmark model_benchmark.cpp USES aqlprof_modelled_gpu aqlprof_sim_checks)
  target_compile_definitions(sim_model_benchmark PRIVATE KERNEL_DIR="${model_speed_kernels_DIR}")
  add_dependencies(sim_model_benchmark model_speed_kernels)
endif()
