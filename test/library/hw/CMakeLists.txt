aqlprof_add_test(hw_test tables_test.cpp USES aqlprof_pmc)
