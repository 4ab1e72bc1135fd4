find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(aqlprof_command ${sources})
target_link_libraries(aqlprof_command PRIVATE aqlprof_headers aqlprof CLI11::CLI11 fmt::fmt
  nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
foreach(part pmc trace decode metrics sim_launch report run selftest)
  target_link_libraries(aqlprof_command PRIVATE $<TARGET_NAME_IF_EXISTS:aqlprof_${part}>)
endforeach()
target_link_libraries(aqlprof_command PRIVATE $<TARGET_NAME_IF_EXISTS:hsa-amd-aqlprofile64>)
target_compile_definitions(aqlprof_command PRIVATE AQLPROF_VERSION="${PROJECT_VERSION}")
set_target_properties(aqlprof_command PROPERTIES
  OUTPUT_NAME aqlprof RUNTIME_OUTPUT_DIRECTORY ${AQLPROF_BIN_DIR}
  INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
