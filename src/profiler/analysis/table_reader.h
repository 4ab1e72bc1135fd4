// Gathers a workload from other tools' tables of dispatches: with a row for each value, or a column for each
// counter.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "profiler/analysis/call_tables.h"
#include "profiler/analysis/csv_reader.h"
#include "profiler/analysis/gpu_files.h"

namespace aqlprof::analysis {

class TableReader {
 public:
  explicit TableReader(Grouping grouping = Grouping::kKernel) { workload_.grouping = grouping; }

  // Tables of different passes hold the same dispatches again. Throws std::runtime_error with file and line.
  void read(const std::filesystem::path& path, const GpuFile& gpus, const std::string& pass,
            CallTables* calls = nullptr);

  Workload& workload() { return workload_; }
  Workload finish();

 private:
  struct Columns;
  using Slot = std::optional<size_t>;

  // A counter that is given channel by channel.
  struct Channels {
    size_t expected = 0;
    std::map<uint32_t, size_t> slots;
  };
  struct GpuState {
    std::unordered_map<std::string, Slot> slots;  // by the name in the table
    std::map<std::string, Channels> channels;     // by Measurement::key
  };
  struct KernelState {
    std::map<std::string, std::unordered_set<uint64_t>> dispatches;  // by pass
    std::vector<uint64_t> visits;                                    // by slot: the last that gave it a value
  };

  static const std::string* tie_to_calls(const CsvReader& table, const Columns& columns, uint64_t id,
                                         CallTables& calls);
  size_t gpu_named(const CsvReader& table, const GpuFile& gpus, std::string_view name);
  Launch launch_in(const CsvReader& table, const Columns& columns, size_t gpu);
  Slot slot_of(size_t gpu, std::string_view name);
  void add_value(MeasuredKernel& kernel, KernelState& state, size_t slot, double value) const;
  void add_up_channels(MeasuredKernel& kernel);

  Workload workload_;
  std::map<size_t, GpuState> gpus_;
  std::unordered_map<MeasuredKernel*, KernelState> kernels_;
  std::string name_;    // kept for its memory
  uint64_t visit_ = 0;  // counts the runs of rows that are about one dispatch
  bool times_are_rounded_ = false;
};

}  // namespace aqlprof::analysis
