# What the command and the tool both need to understand each other.
aqlprof_add_part(tool_protocol job.cpp kernel_filter.cpp kernel_name.cpp records.cpp USES fmt::fmt)
target_compile_definitions(aqlprof_tool_protocol PRIVATE AQLPROF_VERSION="${PROJECT_VERSION}")
