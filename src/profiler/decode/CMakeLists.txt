aqlprof_add_part(decode
  decoder.cpp header.cpp layout.cpp markers.cpp scanner.cpp targets.cpp waves.cpp
  USES aqlprof_base aqlprof_hw nlohmann_json::nlohmann_json)
