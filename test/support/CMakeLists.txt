add_library(aqlprof_test_support STATIC process.cpp)
target_link_libraries(aqlprof_test_support PUBLIC aqlprof_headers)
target_include_directories(aqlprof_test_support PUBLIC ..)
target_compile_definitions(aqlprof_test_support PUBLIC
  AQLPROF_COMMAND="${AQLPROF_BIN_DIR}/aqlprof" AQLPROF_LIB_DIR="${AQLPROF_LIB_DIR}")
