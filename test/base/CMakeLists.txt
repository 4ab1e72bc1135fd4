aqlprof_add_test(base_test output_file_test.cpp terminal_test.cpp text_test.cpp USES aqlprof_base)
