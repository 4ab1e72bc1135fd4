aqlprof_add_test(base_test text_test.cpp USES aqlprof_base)
