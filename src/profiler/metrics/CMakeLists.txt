include(Embed)

aqlprof_add_part(metrics
  builtin.cpp catalogue.cpp counter_blocks.cpp definitions.cpp evaluator.cpp formula.cpp gaps.cpp listing.cpp
  packing.cpp planner.cpp requests.cpp resolver.cpp shape.cpp yaml_file.cpp
  USES hsa-amd-aqlprofile64 aqlprof_base aqlprof_hw nlohmann_json::nlohmann_json yaml-cpp)
aqlprof_embed(aqlprof_metrics
  data/families.txt data/dispatch.txt data/shader.txt data/memory.txt data/metrics.txt)
