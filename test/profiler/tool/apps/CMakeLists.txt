aqlprof_add_kernel(tool_test_kernels kernels.cl TARGETS gfx900 gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1201)

# A shared library in C, with the file name of the one that it stands for.
function(add_stand_in name file_name version source)
  add_library(${name} SHARED ${source})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${file_name} SOVERSION ${version}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name}.lib)
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
endfunction()

add_stand_in(tool_test_roctx roctx64 4 roctx.c)
target_link_options(tool_test_roctx PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/roctx.map)
add_stand_in(tool_test_sdk_roctx rocprofiler-sdk-roctx 1 roctx.c)
add_stand_in(tool_test_hip7 amdhip64 7 newer_hip.c)
add_stand_in(tool_test_hip5 amdhip64 5 newer_hip.c)
target_compile_definitions(tool_test_hip5 PRIVATE HOOKS_OFFSET=856 REVISION="")
add_stand_in(tool_test_hip7_grown amdhip64 7 newer_hip.c)
target_compile_definitions(tool_test_hip7_grown PRIVATE HOOKS_OFFSET=2048 REVISION="R0800")
add_stand_in(tool_test_hip9 amdhip64 9 newer_hip.c)

add_stand_in(tool_test_demanding_library demanding 1 demanding_library.c)
set_target_properties(tool_test_demanding_library PROPERTIES BUILD_RPATH $<TARGET_FILE_DIR:tool_test_roctx>)
add_executable(tool_test_demanding demanding.c)
target_link_libraries(tool_test_demanding PRIVATE tool_test_demanding_library hsa-amd-aqlprofile64)
add_dependencies(tool_test_demanding tool_test_roctx)
add_executable(tool_test_sanitized demanding.c)
target_link_libraries(tool_test_sanitized PRIVATE tool_test_demanding_library hsa-amd-aqlprofile64)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT AQLPROF_SANITIZE)
  target_link_options(tool_test_sanitized PRIVATE -fsanitize=address)
endif()

foreach(name newer_rocr own_profiler)
  add_library(tool_test_${name} MODULE ${name}.cpp)
  target_link_libraries(tool_test_${name} PRIVATE aqlprof_gpu_access)
  target_compile_options(tool_test_${name} PRIVATE -O0)
endforeach()

add_executable(tool_test_app app.cpp host_modes.cpp queue_modes.cpp ../../../support/hsakmt_leaks.cpp)
target_link_libraries(tool_test_app PRIVATE aqlprof_hsa_app aqlprof_headers tool_test_roctx ${CMAKE_DL_LIBS})
target_include_directories(tool_test_app PRIVATE ${PROJECT_SOURCE_DIR}/test)
target_compile_definitions(tool_test_app PRIVATE TEST_KERNEL_DIR="${tool_test_kernels_DIR}")
target_compile_options(tool_test_app PRIVATE -O0)
add_dependencies(tool_test_app tool_test_kernels)
set(tool_test_kernels_DIR ${tool_test_kernels_DIR} PARENT_SCOPE)

if(AQLPROF_HIPCC)
  set(roctx $<TARGET_FILE_DIR:tool_test_roctx>)
  add_custom_command(OUTPUT traced DEPENDS traced.hip tool_test_roctx VERBATIM
    COMMAND ${AQLPROF_HIPCC} -O1 --offload-arch=gfx90a ${CMAKE_CURRENT_SOURCE_DIR}/traced.hip -o traced
      -L${roctx} -lroctx64 -Wl,-rpath,${roctx})
  add_custom_target(tool_test_traced DEPENDS traced)
endif()
