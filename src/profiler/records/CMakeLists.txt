aqlprof_add_part(records job.cpp kernel_filter.cpp kernel_name.cpp records.cpp USES aqlprof_base)
target_compile_definitions(aqlprof_records PRIVATE AQLPROF_VERSION="${PROJECT_VERSION}")
