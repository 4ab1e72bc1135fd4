file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(aqlprof SHARED ${sources})
target_link_libraries(aqlprof PRIVATE aqlprof_headers
  $<TARGET_NAME_IF_EXISTS:aqlprof_decode> $<TARGET_NAME_IF_EXISTS:aqlprof_metrics>
  $<TARGET_NAME_IF_EXISTS:aqlprof_pm4> hsa-amd-aqlprofile64)
target_link_options(aqlprof PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(aqlprof PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${AQLPROF_LIB_DIR} INSTALL_RPATH $ORIGIN)
