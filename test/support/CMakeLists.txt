include(Hip.cmake)

add_library(aqlprof_test_support STATIC process.cpp)
target_link_libraries(aqlprof_test_support PUBLIC aqlprof_headers)
target_include_directories(aqlprof_test_support PUBLIC ..)
target_compile_definitions(aqlprof_test_support PUBLIC
  AQLPROF_COMMAND="${AQLPROF_BIN_DIR}/aqlprof" AQLPROF_LIB_DIR="${AQLPROF_LIB_DIR}")

# The library finds the runtime among the program's exported symbols.
add_library(aqlprof_fake_hsa STATIC fake_hsa.cpp)
target_link_libraries(aqlprof_fake_hsa PUBLIC aqlprof_test_support)
target_link_options(aqlprof_fake_hsa INTERFACE -rdynamic)
