#pragma once

#include <gmock/gmock.h>

#include "profiler/results/saved_run.h"
#include "support/process.h"

namespace aqlprof::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// An output folder with the prefix `out`.
class ReportTest : public ::testing::Test {
 protected:
  void save(const results::Run& saved) {
    run_ = saved;
    results::save_run(records_, run_);
  }

  RecordedProcess process(size_t pass, const std::vector<std::string>& counters, uint32_t pid = 100) {
    return {records_, run_, pass, counters, pid};
  }

  // Every kind of file.
  Written write() {
    return write_outputs(dir_.path(), {.prefix = dir_.path() / "out",
                                       .csv = true,
                                       .kernel_trace = true,
                                       .stats = true,
                                       .json = true,
                                       .timeline = true,
                                       .page = dir_.path() / "out.html"});
  }

  std::string failure() {
    try {
      write();
    } catch (const std::exception& error) {
      return error.what();
    }
    return "no failure";
  }

  std::string file(const std::string& ending) const { return read_file(dir_.path() / ("out" + ending)); }

  TempDir dir_;
  std::filesystem::path records_ = results::records_folder(dir_.path() / "out");
  results::Run run_;
};

}  // namespace aqlprof::test
