foreach(part machine execute gpu model checks driver launch)
  add_subdirectory(${part})
endforeach()
