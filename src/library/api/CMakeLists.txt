set(ROCM_PATCH_VERSION 0 CACHE STRING "The last number in the library's file name")

aqlprof_add_library(hsa-amd-aqlprofile64
  agents.cpp driver.cpp errors.cpp handles.cpp runtime.cpp
  v1.cpp v1_buffer.cpp v1_counters.cpp v1_stream.cpp v1_trace.cpp
  v2_agents.cpp v2_counters.cpp v2_stream.cpp v2_trace.cpp
  USES aqlprof_pmc aqlprof_stream aqlprof_trace ${CMAKE_DL_LIBS}
  EXPORT_AS aqlprofile VERSION 1.0.${ROCM_PATCH_VERSION})
target_compile_definitions(hsa-amd-aqlprofile64 PRIVATE AQLPROF_DEBUG_TRACE=$<BOOL:${CMAKE_DEBUG_TRACE}>)
set_target_properties(hsa-amd-aqlprofile64 PROPERTIES CXX_VISIBILITY_PRESET default) # exports.map decides
aqlprof_make_guest(hsa-amd-aqlprofile64)

# ROCR opens and closes the library many times. Staying loaded keeps handles valid and leaks nothing.
target_link_options(hsa-amd-aqlprofile64 PRIVATE LINKER:-z,nodelete)
