aqlprof_add_part(selftest checks.cpp selftest.cpp USES aqlprof_decode aqlprof_run)
target_compile_definitions(aqlprof_selftest PRIVATE AQLPROF_VERSION="${PROJECT_VERSION}")

# A program of its own, so that the command starts where there is no ROCR, and outlives a fault on the GPU.
add_executable(aqlprof-known-launch known_launch.cpp)
target_link_libraries(aqlprof-known-launch PRIVATE aqlprof_headers hsa-runtime64::hsa-runtime64 ${CMAKE_DL_LIBS})
set_target_properties(aqlprof-known-launch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${AQLPROF_PLUGIN_DIR})
aqlprof_search_in(aqlprof-known-launch)
install(TARGETS aqlprof-known-launch RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR}/aqlprof COMPONENT runtime)
add_dependencies(aqlprof_selftest aqlprof-known-launch)
