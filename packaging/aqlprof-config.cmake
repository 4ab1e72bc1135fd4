# Defines aqlprof::aqlprofile, the drop-in library, and aqlprof::aqlprof where libaqlprof is installed.
# Both bring ROCR's headers, and neither links ROCR.
include(${CMAKE_CURRENT_LIST_DIR}/Hsa.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/aqlprof-targets.cmake)

foreach(aqlprof_library aqlprof::aqlprofile aqlprof::aqlprof)
  if(TARGET ${aqlprof_library})
    set_property(TARGET ${aqlprof_library} APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${AQLPROF_HSA_INCLUDE_DIR})
  endif()
endforeach()
