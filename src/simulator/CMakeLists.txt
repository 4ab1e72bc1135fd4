foreach(part machine execute gpu model driver launch)
  add_subdirectory(${part})
endforeach()
