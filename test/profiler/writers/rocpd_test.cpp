// Databases, written and read.

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "profiler/results/database.h"
#include "profiler/results/fixture.h"

namespace aqlprof::test {
namespace {

class Rocpd : public ReportTest {
 protected:
  // Writes NAME_results.db of the current records, and their CSV files as those of `out`.
  std::filesystem::path write_database(const std::string& name) {
    write();
    return write_outputs(records_, {.prefix = dir_.path() / name, .rocpd = true}).totals.files.at(0);
  }

  std::filesystem::path traced_database() {
    save(make_run({"GRBM_COUNT", "HITS_PER_MISS"}));
    for (const uint32_t pid : {100, 200}) {
      RecordedProcess traced = process(1, {"GRBM_COUNT", "TCC_HIT", "TCC_MISS"}, pid);
      add_traced_step(traced);
    }
    return write_database("theirs/app");
  }

  // `columns` has commas between them.
  static std::vector<std::string> select(const std::filesystem::path& file, const std::string& columns,
                                         const std::string& rest) {
    const results::Database database(file, results::Database::Access::kRead, "test");
    std::vector<std::string> rows;
    results::Statement query(database, "SELECT " + columns + " FROM " + rest);
    while (query.next_row()) {
      std::string& row = rows.emplace_back(query.text(0));
      for (int i = 1; i <= std::ranges::count(columns, ','); ++i) row += ' ' + query.text(i);
    }
    return rows;
  }

  // `statement` has {} in place of the ending that the tables' names share.
  static void change(const std::filesystem::path& file, const std::string& statement) {
    const std::string suffix = select(file, "value", "rocpd_metadata WHERE tag = 'uuid'").at(0);
    results::Database(file, results::Database::Access::kWrite, "test")
        .execute(fmt::format(fmt::runtime(statement), suffix));
  }

  Written read_back(const std::filesystem::path& path) {
    return write_outputs(
        path, {.prefix = dir_.path() / "outback", .csv = true, .kernel_trace = true, .stats = true});
  }
};

TEST_F(Rocpd, ViewsHaveEveryRecordOfEveryProcess) {
  const auto file = traced_database();
  EXPECT_THAT(select(file, "pid, name, region, dispatch_id, stack_id, stream, grid_x, duration", "kernels"),
              ElementsAre("100 k step 1 2 Stream 3 1024 1000", "200 k step 1 2 Stream 3 1024 1000"));
  EXPECT_THAT(
      select(file, "kernel_name, grid_size, counter_name, value", "counters_collection WHERE pid = 200"),
      testing::UnorderedElementsAre("k 2048 GRBM_COUNT 7.0", "k 2048 HITS_PER_MISS 1.0"));
  EXPECT_THAT(select(file, "category, name, stack_id, parent_stack_id, extdata",
                     "regions WHERE pid = 100 AND start < 2500 ORDER BY start"),
              ElementsAre(R"(MARKER_CORE_RANGE_API roctxThreadRangeA 1 0 {"message":"step"})",
                          "HIP_RUNTIME_API_EXT hipLaunchKernel 2 1 {}",
                          "HSA_CORE_API hsa_signal_store_screlease 3 2 {}"));
  EXPECT_THAT(select(file, "timestamp, tid", "samples WHERE pid = 100"), ElementsAre("9500 77"));
  EXPECT_THAT(select(file, "size, src_agent_type, dst_device, stack_id", "memory_copies WHERE pid = 100"),
              ElementsAre("4096 CPU gfx90a 4"));
  EXPECT_THAT(select(file, "type, level, size", "memory_allocations WHERE pid = 100"),
              ElementsAre("ALLOC REAL 8192", "FREE REAL 0"));
  EXPECT_THAT(select(file, "name, total_calls, total_duration, percentage", "top_kernels"),
              ElementsAre("k 2 2.0 100.0"));
  const auto views = select(file, "name", "sqlite_master WHERE type = 'view'");
  EXPECT_GT(views.size(), 40U);
  for (const std::string& view : views) EXPECT_NO_THROW(select(file, "*", view)) << view;
}

TEST_F(Rocpd, ReadsBackAsTheSameRows) {
  const auto database = traced_database();
  EXPECT_THAT(read_back(database.parent_path()).terminal, HasSubstr("2 dispatches on a simulated GPU"));
  for (const std::string name :
       {"counter_collection", "kernel_trace", "agent_info", "hip_api_trace", "marker_api_trace",
        "memory_copy_trace", "memory_allocation_trace", "domain_stats"}) {
    EXPECT_EQ(file("back_" + name + ".csv"), file("_" + name + ".csv")) << name;
  }
}

// rocprofv3 names no range in a dispatch, and our own database names one even where none was traced.
TEST_F(Rocpd, TiesDispatchesToTheirRanges) {
  using enum records::Domain;
  save(make_run({}));
  {
    RecordedProcess traced = process(1, {});
    for (const uint64_t correlation : {2, 4, 5, 6, 3, 7}) traced.add({.correlation = correlation});
    traced.add({.correlation = 2, .range = "named"});
    for (const records::Span& span :
         {records::Span{kHipRuntime, 77, 2, 0, 110, 120, false, "hipLaunchKernel"},
          {kHipRuntime, 77, 4, 0, 210, 220, false, "hipLaunchKernel"},
          {kMarker, 77, 3, 0, 200, 300, false, "inner"},
          {kHipRuntime, 77, 5, 0, 310, 320, false, "hipLaunchKernel"},
          {kMarker, 77, 1, 0, 100, 400, false, "outer"},
          {kHipRuntime, 77, 6, 0, 410, 420, false, "hipLaunchKernel"},
          {kMarker, 78, 8, 0, 305, 500, false, "of another thread"},
          {kMarker, 77, 9, 0, 305, 500, true, "not pushed"}}) {
      traced.add_record(span);
    }
  }
  const Outcome rows = run_aqlprof({"report", "--rows", write_database("theirs/app")});
  std::vector<std::string> ranges;
  std::istringstream lines(rows.out);
  for (std::string line; std::getline(lines, line);)
    ranges.push_back(nlohmann::json::parse(line).value("range", ""));
  EXPECT_THAT(ranges, ElementsAre("outer", "inner", "outer", "", "inner", "", "named"));
}

TEST_F(Rocpd, KeepsWhichCopiesWerePageable) {
  write_outputs(traced_database(), {.prefix = dir_.path() / "outback", .json = true});
  EXPECT_THAT(file("back_results.json"), HasSubstr("\"pageable\":true"));
}

TEST_F(Rocpd, ReadsLaterSchemasOfVersion3AndNamesAnyOther) {
  const auto file = traced_database();
  change(file, "UPDATE rocpd_metadata{} SET value = '3.0.4' WHERE tag = 'schema_version'");
  change(file,
         "UPDATE rocpd_sample{0} SET event_id = (SELECT event_id FROM rocpd_kernel_dispatch{0} WHERE guid = "
         "rocpd_sample{0}.guid)");
  EXPECT_THAT(read_back(file).terminal, HasSubstr("streamed samples are shown only as their sum"));
  change(file, "UPDATE rocpd_metadata{} SET value = '4.1.0' WHERE tag = 'schema_version'");
  EXPECT_THAT(run_aqlprof({"report", file}).err,
              HasSubstr("version \"4.1.0\" of rocpd's schema, and this aqlprof reads 3.x"));
}

TEST_F(Rocpd, JoinsTheFilesOfRocprofv3sPasses) {
  save(make_run({"TCC_HIT"}));
  process(1, {"TCC_HIT"}, 41).add({"a", 1}).add({"a", 2}).add({"early", 3});
  write_database("theirs/pmc_1/host/41");
  save(make_run({"TCC_MISS"}));
  process(1, {"TCC_MISS"}, 58).add({"late", 4}).add({"a", 10}).add({"a", 20});
  write_database("theirs/pmc_2/host/58");
  const Written written = read_back(dir_.path() / "theirs");
  EXPECT_EQ(written.totals.dispatches, 4U);
  EXPECT_EQ(written.totals.unmatched, 2U);
  EXPECT_THAT(written.terminal, testing::ContainsRegex("\na .* 48 +480\nearly .* 96 +-\nlate .* - +128\n"));
}

TEST_F(Rocpd, KeepsRunsOneAfterAnotherApartAndNamesADamagedFile) {
  for (const uint32_t pid : {41, 58}) {
    save(make_run({}));
    process(1, {}, pid).wait_until(pid * 10000).add({});
    write_database(fmt::format("theirs/{}", pid));
  }
  dir_.write("theirs/60_results.db", "SQLite format 3, and no more");
  const Written written = read_back(dir_.path() / "theirs");
  EXPECT_TRUE(written.totals.incomplete);
  EXPECT_THAT(written.terminal,
              AllOf(HasSubstr("60_results.db as rocpd: file is not a database; it is left out"),
                    testing::ContainsRegex("\nk .*41_res[^ ]* +1 .*\nk .*58_res[^ ]* +1 ")));
}

}  // namespace
}  // namespace aqlprof::test
