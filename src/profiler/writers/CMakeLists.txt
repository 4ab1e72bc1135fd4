aqlprof_add_part(writers
  csv.cpp dispatch_json.cpp formats.cpp lanes.cpp output.cpp page.cpp rows.cpp
  page_code.cpp page_comparison.cpp page_counters.cpp page_findings.cpp page_timeline.cpp page_traces.cpp
  pftrace.cpp results_json.cpp rocpd.cpp rocpd_schema.cpp sdk_json.cpp sdk_objects.cpp span_csv.cpp spm_csv.cpp
  terminal.cpp timeline.cpp timeline_json.cpp
  trace_json.cpp trace_summary.cpp trace_timeline.cpp
  hot_code.cpp instruction_csv.cpp traced_run.cpp viewer_folder.cpp
  USES aqlprof_analysis aqlprof_diff aqlprof_results)
aqlprof_compile_apart(writers
  hot_code.cpp instruction_csv.cpp trace_json.cpp trace_summary.cpp trace_timeline.cpp traced_run.cpp viewer_folder.cpp)
target_compile_definitions(aqlprof_writers PRIVATE AQLPROF_VERSION="${PROJECT_VERSION}")

include(Embed)
aqlprof_embed(aqlprof_writers rocpd_views.sql page/page.html page/page.css
  page/code.js page/comparison.js page/findings.js page/lanes.js
  page/common.js page/heatmaps.js page/main.js page/tables.js page/timeline.js page/traces.js)
