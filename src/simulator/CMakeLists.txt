foreach(part machine execute gpu driver launch)
  add_subdirectory(${part})
endforeach()
