foreach(part machine gpu driver launch)
  add_subdirectory(${part})
endforeach()
