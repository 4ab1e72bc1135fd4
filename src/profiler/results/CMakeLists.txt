find_package(SQLite3 3.32 REQUIRED)

aqlprof_add_part(results
  database.cpp feed.cpp pushed_ranges.cpp recorded_spans.cpp rocpd_reader.cpp rocpd_survey.cpp
  jobs.cpp latest_job.cpp
  join.cpp launch_index.cpp occupancy.cpp recording.cpp records_folder.cpp results.cpp run.cpp statistics.cpp
  spm_decoding.cpp spm_feed.cpp trace_digest.cpp traced_code.cpp valuation.cpp
  USES aqlprof_metrics aqlprof_paths aqlprof_records nlohmann_json::nlohmann_json SQLite::SQLite3)
target_compile_definitions(aqlprof_results PRIVATE AQLPROF_VERSION="${PROJECT_VERSION}")
aqlprof_compile_apart(results database.cpp jobs.cpp latest_job.cpp records_folder.cpp rocpd_reader.cpp rocpd_survey.cpp)
