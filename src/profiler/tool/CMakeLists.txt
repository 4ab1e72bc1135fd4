aqlprof_add_part(tool_core counter_probe.cpp device.cpp enable_packet.cpp gpu_memory.cpp hardware_queue.cpp
  kernel_descriptor.cpp kernel_table.cpp proxy.cpp queue.cpp recorder.cpp runtime.cpp session.cpp trace_probe.cpp
  trace_store.cpp
  USES aqlprof_hw aqlprof_protocol hsa-amd-aqlprofile64)
# Without it, hsa_api_trace.h looks for its neighbours in a folder that is not installed.
target_compile_definitions(aqlprof_tool_core PUBLIC AMD_INTERNAL_BUILD)

aqlprof_add_plugin(aqlprof-tool plugin.cpp USES aqlprof_tool_core)
# The tool's state outlasts hsa_shut_down, which closes it. And an RPATH, unlike a RUNPATH, finds our library
# even when LD_LIBRARY_PATH leads to AMD's.
target_link_options(aqlprof-tool PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:--disable-new-dtags)
