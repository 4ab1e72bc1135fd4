aqlprof_add_part(diff cells.cpp comparison.cpp documents.cpp gate.cpp json.cpp side.cpp spread.cpp
  USES aqlprof_results)

include(Embed)
aqlprof_embed(aqlprof_diff page_start.html)
