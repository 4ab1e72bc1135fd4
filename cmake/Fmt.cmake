# fmt in two forms. As headers alone it takes about 7 s to compile, in every source that formats.
find_package(fmt REQUIRED)

# The system's library, for what only the command and the tests hold. It prevails where both are used.
add_library(aqlprof_shared_fmt INTERFACE)
target_compile_options(aqlprof_shared_fmt INTERFACE -UFMT_HEADER_ONLY)
target_link_libraries(aqlprof_shared_fmt INTERFACE fmt::fmt)

# For what is loaded into other programs, and must bring no library there. Sanitized builds bring several anyway.
add_library(aqlprof_fmt INTERFACE)
if(AQLPROF_SANITIZE OR AQLPROF_BUILD_FUZZERS)
  target_link_libraries(aqlprof_fmt INTERFACE aqlprof_shared_fmt)
else()
  target_link_libraries(aqlprof_fmt INTERFACE fmt::fmt-header-only)
endif()
