find_path(LIBDRM_INCLUDE_DIR amdgpu_drm.h PATH_SUFFIXES libdrm REQUIRED)
find_library(LIBDRM_AMDGPU drm_amdgpu REQUIRED)

aqlprof_add_part(run
  collection.cpp driver.cpp dry_packets.cpp gpus.cpp hazards.cpp input_file.cpp job_file.cpp launcher.cpp machine.cpp
  host_tracing.cpp name_lock.cpp saved_traces.cpp staging.cpp xml_file.cpp
  options.cpp output_path.cpp profile.cpp replayed_input.cpp request.cpp schedule.cpp substitute.cpp
  spm_passes.cpp summary_options.cpp trace_parameters.cpp
  USES aqlprof_analysis
    aqlprof_decode aqlprof_metrics aqlprof_writers aqlprof_sim_launch aqlprof_records aqlprof_hw hsa-amd-aqlprofile64
    ${LIBDRM_AMDGPU} nlohmann_json::nlohmann_json Threads::Threads yaml-cpp)
target_include_directories(aqlprof_run SYSTEM PRIVATE ${LIBDRM_INCLUDE_DIR})
# For the library to find: see dry_packets.cpp.
target_link_options(aqlprof_run INTERFACE LINKER:--export-dynamic-symbol=hsa_agent_get_info)

aqlprof_add_helper(aqlprof-runtime-check runtime_check.c)
add_dependencies(aqlprof_run aqlprof-runtime-check)

aqlprof_add_interposer(aqlprof-redirect redirect.c)
