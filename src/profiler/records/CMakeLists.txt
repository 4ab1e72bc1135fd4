find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)

# What the tool takes into the program's process.
aqlprof_add_part(protocol job.cpp name_query.cpp records.cpp span_batch.cpp USES aqlprof_base)
target_compile_definitions(aqlprof_protocol PRIVATE AQLPROF_VERSION="${PROJECT_VERSION}")

# That, and what only the command may bring: LLVM and RE2.
aqlprof_add_part(records kernel_matcher.cpp kernel_name.cpp name_server.cpp
  USES aqlprof_protocol aqlprof_llvm_demangle aqlprof_shared_fmt PkgConfig::RE2 Threads::Threads)
