// compare_with_silicon FOLDER
// Runs launches that real GPUs have measured, and prints our counts beside theirs, as rows of the manual's
// table. Fails if a result is wrong, if a counter that is counted differs, or if a time is far off.
//
// FOLDER/TARGET/NAME.json has a launch and its counters. A .csv file beside it whose first line names the
// launch's code has the wave slot, offset and cycle of each instruction in a trace of it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "simulator/launch/provenance.h"
#include "simulator/model/issue_clock.h"
#include "simulator/model/modelled_gpu.h"

namespace aqlprof::sim::model {
namespace {

namespace fs = std::filesystem;
using Gaps = std::map<uint64_t, std::vector<double>>;  // from the instruction before, by offset

// These catch a change for the worse, and promise no accuracy.
constexpr double kLeastShareOfGaps = 0.7;
constexpr double kMostTimeError = 0.25;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

float first_value(size_t buffer, size_t at) { return at * (buffer + 2) % 7; }

// The model's gaps for a dispatch's first wave. Waits are left out, as their length is memory's doing.
class FirstWave final : public execute::Observer {
 public:
  FirstWave(gpu::Design design, uint64_t entry) : hardware_(design), entry_(entry) {}

  std::unique_ptr<execute::WorkgroupObserver> watch(const execute::Workgroup& workgroup) override {
    return workgroup.number == 0 ? std::make_unique<Watcher>(*this) : nullptr;
  }

  Gaps gaps;

 private:
  struct Watcher final : execute::WorkgroupObserver {
    explicit Watcher(FirstWave& owner) : owner(owner) {}

    void step(const execute::Step& step) override {
      using enum execute::Traits::Role;
      if (step.wave != 0) return;
      const execute::Traits::Role role = step.instruction.traits.role;
      const uint64_t now = clock.issue(step, 1, counts);
      if (role == kHint || role == kAluWait) return;
      if (!step.instruction.waits.is_wait && role < kBarrierWait)
        owner.gaps[step.instruction.address - owner.entry_].push_back(now - last);
      last = now;
    }

    FirstWave& owner;
    IssueClock clock{owner.hardware_};
    Counts counts;
    uint64_t last = 0;
  };

  Hardware hardware_;
  uint64_t entry_;
};

Gaps measured_gaps(const fs::path& folder, const std::string& code) {
  Gaps gaps;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    std::ifstream file(path);
    std::string line;
    if (path.extension() != ".csv" || !std::getline(file, line) || line != "# code: " + code) continue;
    std::getline(file, line);
    std::map<uint64_t, uint64_t> last;
    char comma = 0;
    for (uint64_t slot = 0, offset = 0, cycle = 0; file >> slot >> comma >> offset >> comma >> cycle;
         last[slot] = cycle) {
      if (offset != 0) gaps[offset].push_back(cycle - last[slot]);
    }
  }
  return gaps;
}

class Comparison {
 public:
  explicit Comparison(const fs::path& path)
      : folder_(path.parent_path()),
        name_(fmt::format("{}/{}", folder_.filename().string(), path.stem().string())),
        facts_(nlohmann::json::parse(std::ifstream(path))),
        chip_(facts_["chip"], folder_ / facts_["code"].get<std::string>()) {
    std::vector<uint64_t> arguments(6);
    for (const size_t bytes : facts_["buffers"]) {
      std::vector<float>& buffer = buffers_.emplace_back(bytes / sizeof(float));
      for (size_t at = 0; at < buffer.size(); ++at) buffer[at] = first_value(buffers_.size() - 1, at);
      arguments[buffers_.size() - 1] = chip_.place(buffer);
    }
    // The count of the copy, and the hidden argument that holds a workgroup's width.
    arguments[3] = facts_["grid"][0];
    arguments[5] = facts_["workgroup"][0].get<uint64_t>() << 32;
    const isa::CodeObject code(folder_ / facts_["code"].get<std::string>());
    launch_ = chip_.launch(code.kernels().at(0).name, facts_["grid"], facts_["workgroup"], arguments);
  }

  bool counters() {
    const std::string& target = chip_.plan().silicon().target;
    std::vector<std::string> names;
    std::map<std::string, Provenance> provenances;
    for (const auto& item : facts_["counters"].items()) {
      const std::string counter = item.key().substr(0, item.key().find("_sum"));
      const aqlprof_definition_t* found = chip_.definition(counter);
      if (found == nullptr || found->block == nullptr) continue;
      names.push_back(counter);
      provenances[item.key()] = provenance_of(target, found->block, found->event, true);
    }

    const Profile profile = chip_.profile(launch_, names);
    bool good = true;
    for (const auto& [name, provenance] : provenances) {
      const double ours = profile[name.substr(0, name.find("_sum"))];
      const double theirs = median(facts_["counters"][name]);
      good &= print(fmt::format("`{}`", name), name_of(provenance), ours, theirs,
                    provenance != Provenance::kCounted || ours == theirs);
    }
    if (!facts_.contains("nanoseconds")) return good;
    const double theirs = median(facts_["nanoseconds"]);
    return print("Time in ns", "estimated", profile.nanoseconds, theirs,
                 std::abs(profile.nanoseconds / theirs - 1) <= kMostTimeError) &&
           good;
  }

  // Of a sum of vectors, or a product of 32 x 32 matrices, once it has run.
  bool results() const {
    const bool is_sum = facts_["kernel"] == "plus";
    if (!is_sum && facts_["kernel"] != "gemm") return true;
    double right = 0;
    for (size_t at = 0; at < buffers_[0].size(); ++at) {
      float expected = is_sum ? first_value(1, at) + first_value(2, at) : 0;
      for (size_t k = 0; !is_sum && k < 32; ++k)
        expected += first_value(1, at / 32 * 32 + k) * first_value(2, k * 32 + at % 32);
      right += buffers_[0][at] == expected ? 1 : 0;
    }
    return print("Results that are right", "counted", right, buffers_[0].size(), right == buffers_[0].size());
  }

  bool issue_times() {
    const Gaps measured = measured_gaps(folder_, facts_["code"]);
    if (measured.empty()) return true;
    FirstWave wave(chip_.plan().target().design, launch_.kernel_address + launch_.kernel.entry_offset);
    chip_.watch(launch_, {&wave});
    double all = 0;
    double close = 0;
    for (const auto& [offset, gaps] : measured) {
      if (!wave.gaps.contains(offset)) continue;
      ++all;
      close += std::abs(median(wave.gaps[offset]) - median(gaps)) <= 2 ? 1 : 0;
    }
    return print("Issue times within 2 cycles", "estimated", close, all, close >= kLeastShareOfGaps * all);
  }

 private:
  bool print(std::string_view what, std::string_view kind, double ours, double theirs, bool good) const {
    const std::string error = theirs == 0 ? "" : fmt::format("{:+.1f}%", 100 * (ours / theirs - 1));
    fmt::print("| {} | {} | {} | {} | {} | {} |{}\n", name_, what, kind,
               fmt::group_digits(std::llround(ours)), fmt::group_digits(std::llround(theirs)),
               ours == theirs ? "0" : error, good ? "" : " FAILED");
    return good;
  }

  fs::path folder_;
  std::string name_;
  nlohmann::json facts_;
  std::vector<std::vector<float>> buffers_;
  ModelledGpu chip_;
  execute::Launch launch_;
};

bool compare_all(const fs::path& folder) {
  std::set<fs::path> launches;
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    if (path.extension() == ".json") launches.insert(path);
  }
  bool good = !launches.empty();
  for (const fs::path& path : launches) {
    Comparison comparison(path);
    good &= comparison.counters();
    good &= comparison.results();
    good &= comparison.issue_times();
  }
  return good;
}

}  // namespace
}  // namespace aqlprof::sim::model

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "usage: compare_with_silicon FOLDER\n");
    return 2;
  }
  return aqlprof::sim::model::compare_all(argv[1]) ? 0 : 1;
}
