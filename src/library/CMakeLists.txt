foreach(part hw pm4 pmc trace stream api)
  add_subdirectory(${part})
endforeach()
