// Writes the records of made-up runs, as the command and the tool would.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "profiler/records/records.h"
#include "profiler/results/run.h"
#include "profiler/writers/output.h"

namespace aqlprof::test {

inline constexpr uint32_t kGpuNode = 1;

// A CPU and a simulated GPU, with the metric HITS_PER_MISS = sum of TCC_HIT / sum of TCC_MISS.
results::Run make_run(const std::vector<std::string>& requests, size_t passes = 1,
                      const std::string& target = "gfx90a");

struct Launch {
  std::string symbol = "k.kd";
  uint64_t value = 1;  // of every sample, plus `slope` times its index
  uint64_t slope = 0;
  uint64_t duration = 1000;
  uint32_t grid = 1024;
  uint32_t queue = 1;
  uint64_t launch = 0;  // 0: the next of this symbol
  bool selected = true;
  uint64_t correlation = 0;
  uint32_t stream = 0;
  std::string range;
  std::string trace;  // a file in the output folder
};

// One process in one pass, which collects the raw `counters`.
class RecordedProcess {
 public:
  RecordedProcess(const std::filesystem::path& records, const results::Run& run, size_t pass,
                  const std::vector<std::string>& counters, uint32_t pid = 100, uint32_t node = kGpuNode);

  // The first dispatch starts at 5000 ns, and each other 500 ns after the one before.
  RecordedProcess& add(const Launch& launch);
  void add_record(const records::Record& record) { writer_.add(record); }
  RecordedProcess& wait_until(uint64_t time) {
    now_ = time;
    return *this;
  }
  const std::filesystem::path& path() const { return writer_.path(); }

 private:
  records::RecordWriter writer_;
  uint32_t node_;
  size_t samples_ = 0;
  std::map<std::string, uint32_t> kernels_;
  std::map<std::string, uint64_t> launches_;
  uint64_t dispatches_ = 0;
  uint64_t now_ = 5000;
};

// From 1,000 ns to 12,000 ns: the range "step" with a launch, a copy with its buffer, and a mark in it; and
// the range "epoch", which outlasts it.
void add_traced_step(RecordedProcess& process);

struct Written {
  writers::Totals totals;
  std::string terminal;
};

// For all the records under `folder`.
Written write_outputs(const std::filesystem::path& folder, const writers::Outputs& outputs);

}  // namespace aqlprof::test
