aqlprof_add_part(selftest checks.cpp selftest.cpp USES aqlprof_decode aqlprof_run)
target_compile_definitions(aqlprof_selftest PRIVATE AQLPROF_VERSION="${PROJECT_VERSION}")

aqlprof_add_helper(aqlprof-known-launch known_launch.cpp)
add_dependencies(aqlprof_selftest aqlprof-known-launch)
