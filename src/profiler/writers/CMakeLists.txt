aqlprof_add_part(writers
  csv.cpp lanes.cpp output.cpp page.cpp results_json.cpp terminal.cpp timeline.cpp timeline_json.cpp
  trace_json.cpp trace_summary.cpp trace_timeline.cpp
  hot_code.cpp instruction_csv.cpp traced_run.cpp viewer_folder.cpp
  USES aqlprof_results)
target_compile_definitions(aqlprof_writers PRIVATE AQLPROF_VERSION="${PROJECT_VERSION}")

include(Embed)
aqlprof_embed(aqlprof_writers page/page.html page/page.css
  page/common.js page/heatmaps.js page/main.js page/tables.js page/timeline.js page/traces.js)
