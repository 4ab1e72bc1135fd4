include(Embed)
find_package(ZLIB REQUIRED)

aqlprof_add_part(analysis
  analyze.cpp call_tables.cpp csv_reader.cpp findings.cpp gpu_files.cpp host_calls.cpp json.cpp launch_values.cpp
  measurement.cpp products.cpp program.cpp rules.cpp run_reader.cpp sets.cpp sources.cpp table_reader.cpp text.cpp
  timeline_reader.cpp wall_time.cpp workload.cpp
  USES aqlprof_metrics aqlprof_results ZLIB::ZLIB)
aqlprof_embed(aqlprof_analysis
  data/compute.yaml data/findings.yaml data/launch.yaml data/memory.yaml data/peaks.yaml data/timeline.yaml)
