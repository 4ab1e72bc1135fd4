find_path(LIBDRM_INCLUDE_DIR amdgpu_drm.h PATH_SUFFIXES libdrm REQUIRED)

aqlprof_add_plugin(aqlprof-sim
  blit.cpp drm.cpp events.cpp interruption.cpp kernel_run.cpp kfd.cpp libc.cpp memory.cpp packet.cpp
  profiler_request.cpp queue.cpp runtime.cpp runtime_code.cpp runtime_memory.cpp runtime_signals.cpp
  scheduler.cpp session.cpp shared_counters.cpp stream_request.cpp
  USES aqlprof_sim_checks aqlprof_sim_chip aqlprof_sim_gpu aqlprof_sim_model Threads::Threads ${CMAKE_DL_LIBS})
aqlprof_make_guest(aqlprof-sim)
# Linux's kfd_ioctl.h includes <drm/drm.h>, which Debian ships only in libdrm's folder.
file(CREATE_LINK ${LIBDRM_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/drm SYMBOLIC)
target_include_directories(aqlprof-sim SYSTEM PRIVATE ${LIBDRM_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
# These would give the C library's functions that we define other names, or bodies of their own.
target_compile_options(aqlprof-sim PRIVATE -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS)
target_link_options(aqlprof-sim PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
