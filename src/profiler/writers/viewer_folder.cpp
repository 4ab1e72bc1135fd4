// The files of rocprofv3's ui_output folder, which ROCprof Compute Viewer reads.
#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "base/json_writer.h"
#include "base/output_file.h"
#include "profiler/writers/instruction_writers.h"

namespace aqlprof::writers {
namespace {

using decode::StepKind;

constexpr std::string_view kViewerVersion = "3.0.0";

void write_json_file(const std::filesystem::path& path, const nlohmann::json& content) {
  OutputFile file(path);
  file.write(content.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  file.commit();
}

int viewer_category(const decode::Execution& run) {
  const StepKind kind = run.kind == StepKind::kJump                                    ? StepKind::kSalu
                        : run.kind == StepKind::kBarrier || run.kind == StepKind::kEnd ? StepKind::kMessage
                                                                                       : run.kind;
  return static_cast<int>(kind);
}

class WaveFile {
 public:
  WaveFile(const std::filesystem::path& path, const decode::TracedWave& wave, uint32_t engine, size_t id)
      : file_(path), start_(wave.start), now_(wave.start) {
    json_.open_object().field("name", fmt::format("SE{}", engine)).key("wave").open_object();
    json_.field("cu", wave.place.cu).field("simd", wave.place.simd).field("slot", wave.place.slot);
    json_.field("id", id).field("begin", start_).key("instructions").open_array();
  }

  void add(const decode::Execution& run) {
    file_.print("{}[{},{},{},{},{}]", count_ == 0 ? "" : ",", run.start, viewer_category(run), run.stall,
                run.latency, run.line->index);
    const bool waits = run.kind == StepKind::kImmediate || run.kind == StepKind::kBarrier;
    spend(count_++ == 0 ? kIdle : kExecuting, run.start);
    spend(waits ? kWaiting : kStalled, run.start + (waits ? run.latency : run.stall));
    spend(kExecuting, run.start + run.latency);
  }

  // The entry of filenames.json.
  nlohmann::json finish() {
    spend(kNone, now_);
    json_.close_array();
    states_.move_to(json_.key("timeline"));
    json_.field("end", now_).key("waitcnt").open_array().close_array().close_object();
    json_.field("duration", now_ - start_)
        .field("num_insts", count_)
        .field("num_stitched", count_)
        .close_object();
    file_.commit();
    return {file_.path().filename().string(), start_, now_};
  }

 private:
  enum State : uint32_t { kNone, kIdle, kExecuting, kWaiting, kStalled };

  void spend(State state, uint64_t until) {
    if (until <= now_ && state != kNone) return;
    if (state != state_ && cycles_ != 0)
      states_.items().raw(fmt::format("[{},{}]", +state_, std::exchange(cycles_, 0)));
    state_ = state;
    cycles_ += until - std::exchange(now_, until);
  }

  OutputFile file_;
  JsonWriter json_{file_};
  WaitingArray states_;
  uint64_t start_;
  uint64_t now_;
  uint64_t count_ = 0;
  State state_ = kNone;
  uint64_t cycles_ = 0;  // in that state
};

// A GPU writes no sample for an interval in which all is 0, and the viewer would draw a line across it.
class CounterFile {
 public:
  explicit CounterFile(const std::filesystem::path& path) : file_(path) {
    json_.open_object().key("data").open_array();
  }

  void add(decode::CounterSample sample, uint64_t interval) {
    sample.time -= std::min<uint64_t>(sample.time, 4 * sample.cu);  // the CUs report in turn
    const auto [last, is_first] = last_.try_emplace({sample.cu, sample.first}, sample.time);
    if (interval != 0 && sample.time > last->second + interval * 3 / 2) {
      write({last->second + interval, sample.cu, sample.first});
    }
    last->second = sample.time;
    write(sample);
  }

  void finish(uint64_t interval) {
    for (const auto& [counters, time] : last_) {
      if (interval != 0) write({time + interval, counters.first, counters.second});
    }
    json_.close_array().close_object();
    file_.commit();
  }

 private:
  void write(const decode::CounterSample& sample) {
    const auto [a, b, c, d] = sample.values;
    json_.value(std::array<uint64_t, 7>{sample.time, a, b, c, d, sample.cu, sample.first / 4});
  }

  OutputFile file_;
  JsonWriter json_{file_};
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> last_;  // the time, by CU and first counter
};

void write_viewer_code(const std::filesystem::path& folder,
                       const std::vector<decode::FunctionStats>& functions) {
  OutputFile file(folder / "code.json");
  JsonWriter json(file);
  json.open_object().field("version", kViewerVersion);
  json.field("header", "ISA, _, LineNumber, Source, Codeobj, Vaddr, Hit, Latency, Stall, Idle");
  json.key("code").open_array();
  for (const decode::FunctionStats& function : functions) {
    const auto write = [&](const decode::InstructionRow& row, const std::string& source) {
      json.line().open_array().value(row.text).value(0).value(row.index).value(source).value(
          function.code_object);
      json.value(row.address).value(row.cost.hits).value(row.cost.latency).value(row.cost.stall);
      json.value(row.cost.idle).close_array();
    };
    write({function.rows[0].index - 1, function.rows[0].address, "; " + function.symbol}, function.name);
    for (const decode::InstructionRow& row : function.rows) write(row, row.source_text());
  }
  json.close_array().close_object();
  file.commit();
}

// The viewer shows copies of the source files, so that the folder can be opened on another machine.
void write_viewer_sources(const std::filesystem::path& folder,
                          const std::vector<decode::FunctionStats>& functions) {
  constexpr uint64_t kLargestSource = 64 << 20;
  std::set<std::filesystem::path> sources;
  for (const decode::FunctionStats& function : functions) {
    for (const decode::InstructionRow& row : function.rows) {
      for (const isa::SourceLine& line : row.source) sources.insert(line.file);
    }
  }
  nlohmann::json tree = nlohmann::json::object();
  size_t copies = 0;
  for (const std::filesystem::path& source : sources) {
    std::error_code error;
    if (std::filesystem::file_size(source, error) > kLargestSource) continue;  // as it is if there is none
    const std::string name = fmt::format("source_{}_{}", copies++, source.filename().string());
    std::filesystem::remove(folder / name, error);  // an earlier copy is read-only if its source is
    if (!std::filesystem::copy_file(source, folder / name, error)) continue;
    nlohmann::json* node = &tree;
    for (const std::filesystem::path& part : source) node = &(*node)[part.string()];
    *node = name;
  }
  write_json_file(folder / "snapshots.json", tree);
}

class ViewerFolder : public results::DispatchWatcher {
 public:
  ViewerFolder(std::filesystem::path folder, std::vector<std::string> counters)
      : folder_(std::move(folder)), counter_names_(std::move(counters)) {
    occupancy_.open_object().field("version", kViewerVersion);
    clocks_.open_object();
  }

  void begin(uint32_t engine) override {
    engine_ = engine;
    occupancy_.key(fmt::to_string(engine)).open_array();
    clocks_.key(fmt::format("SE{}", engine)).open_array();
    counters_.emplace(folder_ / fmt::format("se{}_perfcounter.json", engine));
  }

  void marker(const decode::Marker& marker) override {
    if (marker.kind == decode::MarkerKind::kRealTime) clocks_.value(std::array{marker.time, marker.value});
    if (marker.kind == decode::MarkerKind::kClockFrequency) frequency_ = marker.value;
    if (marker.kind == decode::MarkerKind::kCounterInterval) interval_ = marker.value;
  }

  void counters(const decode::CounterSample& sample) override {
    counters_->add(sample, interval_);
    while (counter_names_.size() < sample.first + sample.values.size()) {
      counter_names_.push_back(fmt::format("Counter{}", counter_names_.size()));
    }
  }

  void launch(const decode::Place& place, uint64_t time, const std::string& kernel) override {
    running_[{place.cu, place.simd, place.slot}] =
        kernels_.try_emplace(kernel, kernels_.size()).first->second;
    add_occupancy(place, time, 1);
  }
  void retire(const decode::Place& place, uint64_t time) override { add_occupancy(place, time, 0); }

  void executed(const decode::TracedWave& wave, std::span<const decode::Execution> runs) override {
    std::optional<WaveFile>& file = waves_[wave.number];
    if (!file && !runs.empty()) {
      const size_t id = slot_list(wave.place).size();
      const auto name =
          fmt::format("se{}_sm{}_sl{}_wv{}.json", engine_, wave.place.simd, wave.place.slot, id);
      file.emplace(folder_ / name, wave, engine_, id);
    }
    for (const decode::Execution& run : runs) file->add(run);
  }

  void done(const decode::TracedWave& wave) override {
    std::optional<WaveFile>& file = waves_[wave.number];
    if (!file) return;
    nlohmann::json& list = slot_list(wave.place);
    const std::string id = fmt::to_string(list.size());
    list[id] = file->finish();
    file.reset();
  }

  void end(const decode::Summary& summary) override {
    if (summary.generation) generation_ = static_cast<int>(*summary.generation);
    for (std::optional<WaveFile>& file : waves_) file.reset();
    occupancy_.close_array();
    clocks_.close_array();
    counters_->finish(interval_);
  }

  void finish(const std::vector<decode::FunctionStats>& functions) override {
    occupancy_.key("dispatches").open_object();
    for (const auto& [name, id] : kernels_)
      occupancy_.field(fmt::to_string(id), name.empty() ? "unknown" : name);
    occupancy_.close_object().close_object();
    clocks_.key("metadata").open_object();
    if (frequency_ != 0) clocks_.field("frequency", frequency_);
    clocks_.close_object().close_object();
    OutputFile::commit_together(std::array{&occupancy_file_, &clocks_file_});
    write_viewer_code(folder_, functions);
    write_viewer_sources(folder_, functions);
    write_json_file(folder_ / "filenames.json", {{"version", kViewerVersion},
                                                 {"gfxip", generation_},
                                                 {"gfxv", generation_ > 9 ? "navi" : "vega"},
                                                 {"global_begin_time", 0},
                                                 {"counter_names", counter_names_},
                                                 {"wave_filenames", wave_names_}});
  }

 private:
  nlohmann::json& slot_list(const decode::Place& place) {
    return wave_names_[fmt::to_string(engine_)][fmt::to_string(place.simd)][fmt::to_string(place.slot)];
  }

  void add_occupancy(const decode::Place& place, uint64_t time, uint64_t starts) {
    const uint64_t kernel = running_[{place.cu, place.simd, place.slot}];
    occupancy_.raw(
        fmt::format("[{},{},{},{},{},{}]", time, place.cu, place.simd, place.slot, starts, kernel));
  }

  std::filesystem::path folder_;
  std::vector<std::string> counter_names_;
  OutputFile occupancy_file_{folder_ / "occupancy.json"};
  OutputFile clocks_file_{folder_ / "realtime.json"};
  JsonWriter occupancy_{occupancy_file_};
  JsonWriter clocks_{clocks_file_};
  std::optional<CounterFile> counters_;
  std::array<std::optional<WaveFile>, decode::TracedWave::kMost> waves_;
  nlohmann::json wave_names_ = nlohmann::json::object();
  std::map<std::string, uint64_t> kernels_ = {{"", 0}};
  std::map<std::array<uint32_t, 3>, uint64_t> running_;  // the kernel in each place
  uint32_t engine_ = 0;
  int generation_ = 0;
  uint64_t frequency_ = 0;
  uint64_t interval_ = 0;
};

}  // namespace

std::unique_ptr<results::DispatchWatcher> viewer_folder(const std::filesystem::path& folder,
                                                        std::vector<std::string> counters) {
  return std::make_unique<ViewerFolder>(folder, std::move(counters));
}

bool is_viewer_file(const std::string& name) {
  return std::ranges::any_of(
      std::array{"code.json", "filenames.json", "occupancy.json", "realtime.json", "snapshots.json",
                 "se[0-9]*_perfcounter.json", "se[0-9]*_sm*_sl*_wv*.json", "source_[0-9]*_*"},
      [&](const char* pattern) { return fnmatch(pattern, name.c_str(), 0) == 0; });
}

}  // namespace aqlprof::writers
