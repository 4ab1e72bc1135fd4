aqlprof_add_library(aqlprof agent.cpp decode.cpp disassemble.cpp metrics.cpp session.cpp status.cpp targets.cpp
  USES aqlprof_decode aqlprof_metrics aqlprof_pm4 aqlprof_sampling hsa-amd-aqlprofile64 ${CMAKE_DL_LIBS}
  EXPORT_AS aqlprof VERSION ${PROJECT_VERSION})
aqlprof_search_in(aqlprof $ORIGIN)
# An RPATH, unlike a RUNPATH, finds our library even when LD_LIBRARY_PATH leads to AMD's.
target_link_options(aqlprof PRIVATE LINKER:--disable-new-dtags)
