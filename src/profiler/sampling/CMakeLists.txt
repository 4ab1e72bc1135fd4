aqlprof_add_part(submit submit.cpp USES aqlprof_gpu_access)
aqlprof_add_part(sampling
  gpu_counters.cpp hip_device.cpp loaded_library.cpp pass_values.cpp region.cpp region_session.cpp
  started_runtime.cpp wraps.cpp
  USES aqlprof_metrics aqlprof_submit Threads::Threads ${CMAKE_DL_LIBS})

aqlprof_add_plugin(aqlprof-queues queue_plugin.cpp USES aqlprof_submit)
aqlprof_make_guest(aqlprof-queues)
# The runtime calls its hooks after it has closed its tools. For the RPATH, see the tool.
target_link_options(aqlprof-queues PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:--disable-new-dtags)
add_dependencies(aqlprof_sampling aqlprof-queues)
