find_package(CLI11 REQUIRED)

add_executable(aqlprof_command
  analyze_command.cpp code_following.cpp decode_command.cpp exec_command.cpp gpus_command.cpp list_command.cpp main.cpp
  diff_command.cpp monitor_command.cpp
  packets_command.cpp plan_command.cpp report_command.cpp run_command.cpp selftest_command.cpp sim_command.cpp)
target_link_libraries(aqlprof_command PRIVATE
  aqlprof_analysis aqlprof_decode aqlprof_metrics aqlprof_writers aqlprof_run aqlprof_selftest aqlprof_sim_launch
  aqlprof_diff aqlprof_monitor aqlprof hsa-amd-aqlprofile64
  CLI11::CLI11 ${CMAKE_DL_LIBS})
target_compile_definitions(aqlprof_command PRIVATE AQLPROF_VERSION="${PROJECT_VERSION}")

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(aqlprof_command PROPERTIES OUTPUT_NAME aqlprof RUNTIME_OUTPUT_DIRECTORY ${AQLPROF_BIN_DIR})
aqlprof_search_in(aqlprof_command $ORIGIN/${bin_to_lib} $ORIGIN/../lib)
# An RPATH, unlike a RUNPATH, finds our library even when LD_LIBRARY_PATH leads to AMD's.
target_link_options(aqlprof_command PRIVATE LINKER:--disable-new-dtags)
install(TARGETS aqlprof_command RUNTIME COMPONENT runtime)
