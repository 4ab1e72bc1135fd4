aqlprof_add_part(decode
  decoder.cpp header.cpp layout.cpp markers.cpp scanner.cpp targets.cpp waves.cpp
  json_writer.cpp summary_writer.cpp timeline_writer.cpp
  USES aqlprof_base aqlprof_hw nlohmann_json::nlohmann_json)
