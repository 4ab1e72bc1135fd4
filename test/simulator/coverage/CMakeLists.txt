if(NOT AQLPROF_BUILD_TESTS)
  return()
endif()

add_library(aqlprof_opcodes STATIC opcodes.cpp)
target_link_libraries(aqlprof_opcodes PUBLIC aqlprof_isa aqlprof_test_support)

add_executable(print_coverage print_coverage.cpp)
target_link_libraries(print_coverage PRIVATE aqlprof_opcodes aqlprof_sim_execute)

# Other versions of LLVM name some opcodes otherwise.
find_package(Python3 REQUIRED)
aqlprof_ask_llvm(llvm_version --version)
if(llvm_version MATCHES "^22\\.")
  set(compare Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compare_page.py $<TARGET_FILE:print_coverage>
    ${PROJECT_SOURCE_DIR}/docs/instructions.md)
  add_test(NAME coverage_page COMMAND ${compare})
  add_custom_target(coverage_page COMMAND ${compare} --write VERBATIM)
endif()
