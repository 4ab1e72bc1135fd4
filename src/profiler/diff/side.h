// One of the two results that are compared, summed up for each kernel.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "profiler/diff/spread.h"
#include "profiler/results/results.h"

namespace aqlprof::diff {

enum class Kind : uint8_t {
  kTime,
  kLaunch,     // a fact of the launch, such as its registers
  kRequested,  // a counter or metric
  kInput,      // a counter that is there for a metric's sake
};

struct Measure {
  std::string name;
  std::string unit;
  Kind kind = Kind::kRequested;
  Spread spread;
};

// One symbol, as one process launched it on one GPU.
struct KernelMeasures {
  std::string symbol;
  std::string target;
  std::vector<Measure> measures;  // the duration first
};

enum class Machinery : uint8_t { kReal, kSimulated, kExecuting };

struct Source {
  std::string folder;
  std::vector<std::string> commands;
  std::set<std::string> targets;
  Machinery machinery = Machinery::kReal;
};

struct Side {
  Source source;
  std::set<records::NameForm> name_forms;
  std::vector<KernelMeasures> kernels;
  std::vector<std::string> notices;
  std::vector<std::string> doubts;  // why dispatches or values may be missing
};

class SideReader : public results::Sink {
 public:
  void add(const results::Row& row) override;
  std::optional<std::filesystem::path> finish(const results::Results& /*results*/) override { return {}; }

  // Of some of Results::jobs. Throws if they differ in their machinery.
  Side side(const results::Results& results, const std::set<size_t>& jobs, const std::string& name) const;

 private:
  std::map<size_t, std::map<std::string, std::vector<Measure>>> of_devices_;  // and symbols
};

// Of several runs of one command with the same counters, it takes the latest. Throws if there is none.
Side read_side(const std::filesystem::path& folder);

}  // namespace aqlprof::diff
