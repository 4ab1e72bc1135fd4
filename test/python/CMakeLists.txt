# Python cannot load a library that was built with a sanitizer.
if(NOT AQLPROF_BUILD_TESTS OR AQLPROF_SANITIZE)
  return()
endif()
find_package(Python3 REQUIRED)

add_test(NAME python_package
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/package_test.py $<TARGET_FILE:tool_test_app>)
set(paths PYTHONPATH=set:${PROJECT_SOURCE_DIR}/python
  PATH=path_list_prepend:${AQLPROF_BIN_DIR} LD_LIBRARY_PATH=path_list_prepend:${AQLPROF_LIB_DIR})
set_tests_properties(python_package PROPERTIES LABELS hip TIMEOUT 1500 ENVIRONMENT_MODIFICATION "${paths}")
