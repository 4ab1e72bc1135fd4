// Runs programs under the tool, on the real runtime and a simulated GPU.
#pragma once

#include <gmock/gmock.h>

#include <numeric>

#include "profiler/records/job.h"
#include "profiler/records/name_server.h"
#include "profiler/records/records.h"
#include "simulator/launch/launch.h"
#include "simulator/machine/machine.h"
#include "support/process.h"

namespace aqlprof::test {

inline constexpr metrics::Event kSqWaves{.block = 6, .id = 4};

class ProfiledRun : public testing::Test {
 protected:
  // With a job that counts SQ_WAVES on every GPU.
  void use(const std::vector<std::string>& names, uint32_t dispatch_us = 1) {
    chips.clear();
    job = {.records = folder.path() / "records", .trace_prefix = folder.path() / "out"};
    for (const std::string& name : names) {
      sim::Chip& chip = chips.emplace_back(sim::find_chip(name));
      chip.dispatch_us = dispatch_us;
      job.gpus.push_back(
          {.node = static_cast<uint32_t>(chips.size()),
           .topology = {chip.target, chip.xccs, chip.xccs * chip.engines, chip.active_cus(), chip.arrays},
           .mode = records::Counting{{{kSqWaves}}},
           .gpu_id = static_cast<uint32_t>(sim::kFirstGpuId + chips.size() - 1)});
    }
  }

  Outcome run_program(const std::vector<std::string>& program) {
    if (chips.empty()) use({"gfx90a"});
    std::filesystem::remove_all(job.records);
    std::filesystem::create_directories(job.records);
    const records::NameServer names(job.filter);
    job.name_server = names.address();
    write_job(folder.path() / "job", job);
    testing::internal::CaptureStderr();
    const sim::Simulation simulation(chips, AQLPROF_LIB_DIR, {.execute = execute});
    testing::internal::GetCapturedStderr();
    Environment environment = simulation.environment();
    if (!stand_in.empty()) {
      environment["HSA_TOOLS_LIB"] = TEST_APPS_DIR "/libtool_test_" + stand_in + ".so";
      append_to_list(environment, "LD_PRELOAD", environment["HSA_TOOLS_LIB"]);
    }
    records::attach_tool(environment, AQLPROF_LIB_DIR, folder.path() / "job");

    std::vector<std::string> command = {"timeout", "300", "env"};
    for (const auto& variable : environment) command.push_back(variable.first + "=" + variable.second);
    command.insert(command.end(), program.begin(), program.end());
    Outcome outcome = run(command);
    EXPECT_EQ(simulation.verdict({}).code, 0) << outcome.err;
    return outcome;
  }

  Outcome run_app(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), TOOL_TEST_APP);
    return run_program(arguments);
  }

  // After a run: whether both the runtime and the build's clang know the first chip.
  bool chip_is_known() const {
    return std::filesystem::exists(TEST_KERNEL_DIR "/" + chips[0].target + ".hsaco") &&
           (records::tally_records(job.records).attached == 0 || !all<records::GpuSeen>().empty());
  }

  template <typename Kind>
  std::vector<Kind> all() const {
    return records::read_all<Kind>(job.records);
  }

  // Expects `count` dispatches, each with the waves of its own launch if it was selected.
  void expect_exact_waves(size_t count) const {
    const std::vector<records::Dispatch> dispatches = all<records::Dispatch>();
    EXPECT_THAT(records::tally_records(job.records).errors, testing::IsEmpty());
    ASSERT_EQ(dispatches.size(), count);
    for (const records::Dispatch& dispatch : dispatches) {
      const uint64_t waves = dispatch.grid[0] / (chips.at(dispatch.node - 1).rdna() ? 32 : 64);
      ASSERT_EQ(std::accumulate(dispatch.values.begin(), dispatch.values.end(), uint64_t{0}),
                dispatch.selected ? waves : 0)
          << "dispatch " << dispatch.id;
      ASSERT_LT(dispatch.start, dispatch.end);
    }
  }

  TempDir folder;
  std::vector<sim::Chip> chips;
  records::Job job;
  std::string stand_in;  // a library of the folder `apps`, which is loaded before the tool
  bool execute = false;
};

// A sanitizer holds on to freed memory, and brings the system's C++ library.
inline constexpr bool kSanitized = !std::string_view(SANITIZERS).empty();

template <typename Record, typename Value>
std::vector<Value> column(const std::vector<Record>& records, Value Record::*field) {
  std::vector<Value> values;
  values.reserve(records.size());
  for (const Record& record : records) values.push_back(record.*field);
  return values;
}

inline testing::AssertionResult is_clean(const Outcome& outcome) {
  if (outcome.code == 0 && outcome.err.find("aqlprof:") == std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "exit code " << outcome.code << "\n" << outcome.err;
}

}  // namespace aqlprof::test
