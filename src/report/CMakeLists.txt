aqlprof_add_part(report
  csv.cpp join.cpp lanes.cpp launch_index.cpp occupancy.cpp output.cpp output_file.cpp page.cpp recording.cpp
  records_folder.cpp results.cpp results_json.cpp run.cpp statistics.cpp terminal.cpp text.cpp timeline_json.cpp
  trace_digest.cpp valuation.cpp
  USES aqlprof_decode aqlprof_metrics aqlprof_tool_protocol fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(aqlprof_report PRIVATE AQLPROF_VERSION="${PROJECT_VERSION}")

include(Embed)
aqlprof_embed(aqlprof_report page/page.html page/page.css
  page/common.js page/heatmaps.js page/main.js page/tables.js page/timeline.js page/traces.js)
