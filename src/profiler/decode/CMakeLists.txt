aqlprof_add_part(decode
  decoder.cpp header.cpp layout.cpp markers.cpp opcodes.cpp scanner.cpp step_reader.cpp targets.cpp waves.cpp
  USES aqlprof_base aqlprof_hw nlohmann_json::nlohmann_json)

# Apart, since it needs the disassembler and the C API does not.
aqlprof_add_part(paths
  code_map.cpp footprint.cpp instruction_stats.cpp matching.cpp paths.cpp program.cpp
  USES aqlprof_decode aqlprof_isa aqlprof_shared_fmt)
