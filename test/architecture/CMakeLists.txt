if(AQLPROF_BUILD_TESTS)
  find_package(Python3 REQUIRED)
  add_test(NAME architecture.includes COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/includes_test.py)
endif()
