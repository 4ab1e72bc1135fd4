# HIP programs for tests.
include_guard()

find_program(AQLPROF_HIPCC hipcc DOC "Builds the HIP programs that the tests run")

# aqlprof_add_hip_program(NAME SOURCE [DEPENDS headers...] [OPTIONS flags...]) adds the build target NAME, a
# program for gfx90a and gfx1030, and sets NAME_FILE.
function(aqlprof_add_hip_program name source)
  cmake_parse_arguments(ARG "" "" "DEPENDS;OPTIONS" ${ARGN})
  cmake_path(ABSOLUTE_PATH source)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.program)
  add_custom_command(OUTPUT ${file} DEPENDS ${source} ${PROJECT_SOURCE_DIR}/test/support/hip_program.h ${ARG_DEPENDS}
    VERBATIM COMMENT "Compiling ${name} with hipcc"
    COMMAND ${AQLPROF_HIPCC} -O1 -std=c++17 --offload-arch=gfx90a --offload-arch=gfx1030
      -I${PROJECT_SOURCE_DIR}/test ${source} ${ARG_OPTIONS} -o ${file})
  add_custom_target(${name} ALL DEPENDS ${file})
  set(${name}_FILE ${file} PARENT_SCOPE)
endfunction()

# A test that cannot run on this machine, so that ctest's summary shows it as skipped.
function(aqlprof_skip_test name reason)
  message(STATUS "${name} will be skipped: ${reason}")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()
