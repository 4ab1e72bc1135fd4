foreach(part hw pm4 pmc trace api)
  add_subdirectory(${part})
endforeach()
