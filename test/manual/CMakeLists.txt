if(NOT AQLPROF_BUILD_TESTS)
  return()
endif()
find_package(Python3 REQUIRED)

add_executable(print_gpu_table print_gpu_table.c)
target_link_libraries(print_gpu_table PRIVATE aqlprof_headers aqlprof)
set(gpu_table Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/gpu_table.py $<TARGET_FILE:print_gpu_table>)
add_test(NAME manual.gpu_table COMMAND ${gpu_table})
add_custom_target(update_gpu_table COMMAND ${gpu_table} --write VERBATIM)

add_test(NAME manual.references
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/references_test.py $<TARGET_FILE:aqlprof_command>)

if(NOT AQLPROF_HIPCC)
  aqlprof_skip_test(manual.tutorial "hipcc is not installed")
  return()
endif()
add_test(NAME manual.tutorial COMMAND
  Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_test.py $<TARGET_FILE:aqlprof_command> ${AQLPROF_HIPCC})
set_tests_properties(manual.tutorial PROPERTIES LABELS hip TIMEOUT 1500 ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
