include(Embed)

aqlprof_add_part(metrics
  builtin.cpp catalogue.cpp counter_blocks.cpp definitions.cpp evaluator.cpp formula.cpp listing.cpp packing.cpp
  planner.cpp resolver.cpp shape.cpp
  USES hsa-amd-aqlprofile64 aqlprof_base nlohmann_json::nlohmann_json yaml-cpp)
aqlprof_embed(aqlprof_metrics
  data/families.txt data/dispatch.txt data/shader.txt data/memory.txt data/metrics.txt)

# The list of targets is in libaqlprof, which every user but that library itself must link.
target_link_libraries(aqlprof_metrics INTERFACE $<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,aqlprof>>:aqlprof>)
