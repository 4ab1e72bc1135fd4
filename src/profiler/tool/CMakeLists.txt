# What it takes to run the library's packets on a GPU of the program's own runtime.
aqlprof_add_part(gpu_access device_lock.cpp enable_packet.cpp gpu_memory.cpp hardware_queue.cpp runtime.cpp
  USES hsa-amd-aqlprofile64 aqlprof_fmt)
# Without it, hsa_api_trace.h looks for its neighbours in a folder that is not installed.
target_compile_definitions(aqlprof_gpu_access PUBLIC AMD_INTERNAL_BUILD)

aqlprof_add_part(tool_core counter_probe.cpp device.cpp front.cpp kernel_resources.cpp kernel_table.cpp landing.cpp
  queue.cpp recorder.cpp session.cpp spm_probe.cpp trace_probe.cpp trace_store.cpp host/call_log.cpp host/copies.cpp
  USES aqlprof_gpu_access aqlprof_hw aqlprof_protocol)

aqlprof_add_plugin(aqlprof-tool plugin.cpp queue_hooks.cpp sanitizers.cpp signal_hooks.cpp
  host/hip.cpp host/hsa_calls.cpp host/loaded.cpp host/memory_hooks.cpp host/replacements.cpp
  USES aqlprof_tool_core ${CMAKE_DL_LIBS})
aqlprof_make_guest(aqlprof-tool)
# The tool's state outlasts hsa_shut_down, which closes it. And an RPATH, unlike a RUNPATH, finds our library
# even when LD_LIBRARY_PATH leads to AMD's.
target_link_options(aqlprof-tool PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:--disable-new-dtags)

aqlprof_add_interposer(aqlprof-interposer host/interposer.c)
aqlprof_add_interposer(aqlprof-kokkos host/kokkos.c)
add_dependencies(aqlprof-tool aqlprof-interposer aqlprof-kokkos)
