# One function for each kind of target. All take NAME SOURCES... [USES LIBRARIES...].

# A part of the product, as the static library aqlprof_NAME.
function(aqlprof_add_part name)
  cmake_parse_arguments(ARG "" "" USES ${ARGN})
  add_library(aqlprof_${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(aqlprof_${name} PUBLIC aqlprof_headers ${ARG_USES})
endfunction()

# lib/aqlprof/libNAME.so, which the command loads into other programs.
function(aqlprof_add_plugin name)
  cmake_parse_arguments(ARG "" "" USES ${ARGN})
  add_library(${name} MODULE ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE aqlprof_headers ${ARG_USES})
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${AQLPROF_PLUGIN_DIR} INSTALL_RPATH $ORIGIN/..)
  install(TARGETS ${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/aqlprof COMPONENT runtime)
endfunction()

# A GoogleTest program, run as one ctest test. LABELS are ctest labels.
function(aqlprof_add_test name)
  if(NOT AQLPROF_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(ARG "" "" "USES;LABELS" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE aqlprof_test_support GTest::gmock GTest::gtest_main ${ARG_USES})
  # Optimising test bodies takes longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES LABELS "${ARG_LABELS}" TIMEOUT 600)
endfunction()

# A Google Benchmark program, in the build's bench folder.
function(aqlprof_add_benchmark name)
  if(NOT AQLPROF_BUILD_BENCHMARKS)
    return()
  endif()
  cmake_parse_arguments(ARG "" "" USES ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE aqlprof_test_support benchmark::benchmark_main ${ARG_USES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
endfunction()

# A libFuzzer program, in the build's fuzz folder, with a quick seeded run as a test. The first
# folder that it is given receives new inputs; corpus/NAME beside the sources holds the kept ones.
function(aqlprof_add_fuzzer name)
  if(NOT AQLPROF_BUILD_FUZZERS)
    return()
  endif()
  cmake_parse_arguments(ARG "" "" USES ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE aqlprof_test_support ${ARG_USES})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  set(found ${PROJECT_BINARY_DIR}/fuzz/${name}.corpus)
  file(MAKE_DIRECTORY ${found})
  add_test(NAME ${name}
    COMMAND ${name} -seed=1 -runs=5000 ${found} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  set_tests_properties(${name} PROPERTIES LABELS fuzz TIMEOUT 600)
endfunction()
