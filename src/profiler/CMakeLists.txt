foreach(part decode metrics c_api records tool results analysis diff writers run sampling monitor selftest cli)
  add_subdirectory(${part})
endforeach()
