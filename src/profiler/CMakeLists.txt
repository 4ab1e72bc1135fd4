foreach(part decode metrics c_api records tool results analysis writers run selftest cli)
  add_subdirectory(${part})
endforeach()
