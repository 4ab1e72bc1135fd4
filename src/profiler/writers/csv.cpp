// rocprofv3's CSV files.

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iterator>
#include <sstream>

#include "base/escape.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

class CsvFile : public results::Sink {
 public:
  CsvFile(OutputFile& file, const std::string& columns) : file_(file) {
    file_.print("\"{}\"\n", fmt::join(words_of(columns), "\",\""));
  }

  std::optional<std::filesystem::path> finish(const results::Results& results) final {
    add_last_rows(results);
    return has_rows_ ? std::optional(file_.path()) : std::nullopt;
  }

 protected:
  virtual void add_last_rows(const results::Results&) {}

  template <typename... Fields>
  void add_row(const Fields&... fields) {
    file_.print("{}\n", fmt::join(std::tie(fields...), ","));
    has_rows_ = true;
  }

 private:
  OutputFile& file_;
  bool has_rows_ = false;
};

std::string agent_field(const results::Row& row) {
  return csv_string(row.device.run->label(*row.device.agent));
}

// LDS_Block_Size to SGPR_Count.
std::string resource_fields(const results::Row& row) {
  constexpr uint64_t kLdsBlock = 512;
  return fmt::format("{},{},{},{},{}", (row.dispatch.lds_bytes + kLdsBlock - 1) / kLdsBlock * kLdsBlock,
                     row.dispatch.scratch_bytes, row.kernel.vgprs, row.kernel.agprs, row.kernel.sgprs);
}

class CounterCollection : public CsvFile {
 public:
  explicit CounterCollection(OutputFile& file)
      : CsvFile(file,
                "Correlation_Id Dispatch_Id Agent_Id Queue_Id Process_Id Thread_Id Grid_Size Kernel_Id "
                "Kernel_Name Workgroup_Size LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count "
                "SGPR_Count Counter_Name Counter_Value Start_Timestamp End_Timestamp") {}

  void add(const results::Row& row) override {
    if (row.values == nullptr) return;
    const records::Dispatch& dispatch = row.dispatch;
    const std::string lead =
        fmt::format("{0},{0},{1},{2},{3},{4},{5},{6},{7},{8},{9}", row.id, agent_field(row), dispatch.queue,
                    row.device.pid, dispatch.thread, results::volume(dispatch.grid), dispatch.kernel,
                    csv_string(row.name), results::volume(dispatch.workgroup), resource_fields(row));
    for (size_t column = 0; column < row.device.columns.size(); ++column) {
      if (!row.reports(column)) continue;
      add_row(lead, csv_string(row.device.columns[column].quantity.name), number(row.values->total(column)),
              dispatch.start, dispatch.end);
    }
  }

 private:
  static std::string number(double value) {
    if (!std::isfinite(value) || value == 0) value = 0;  // undefined, and minus zero
    return value >= 1 ? fmt::format("{:.6f}", value) : fmt::format("{:.8e}", value);
  }
};

class KernelTrace : public CsvFile {
 public:
  explicit KernelTrace(OutputFile& file)
      : CsvFile(file,
                "Kind Agent_Id Queue_Id Stream_Id Thread_Id Dispatch_Id Kernel_Id Kernel_Name Correlation_Id "
                "Start_Timestamp End_Timestamp LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count "
                "SGPR_Count Workgroup_Size_X Workgroup_Size_Y Workgroup_Size_Z Grid_Size_X Grid_Size_Y "
                "Grid_Size_Z") {}

  void add(const results::Row& row) override {
    constexpr int kStream = 0;  // streams belong to HIP, and cannot be seen from HSA
    const records::Dispatch& dispatch = row.dispatch;
    add_row(csv_string("KERNEL_DISPATCH"), agent_field(row), dispatch.queue, kStream, dispatch.thread, row.id,
            dispatch.kernel, csv_string(row.name), row.id, dispatch.start, dispatch.end, resource_fields(row),
            fmt::format("{},{}", fmt::join(dispatch.workgroup, ","), fmt::join(dispatch.grid, ",")));
  }
};

// rocprofv3 writes the numbers of this file by other rules than those of the counters.
class KernelStats : public CsvFile {
 public:
  KernelStats(OutputFile& file, const results::Statistics& statistics)
      : CsvFile(file, "Name Calls TotalDurationNs AverageNs Percentage MinNs MaxNs StdDev"),
        statistics_(statistics) {}

 private:
  static std::string number(double value) {
    return value > 0.01 ? fmt::format("{:.6f}", value) : fmt::format("{:.8e}", value);
  }

  static std::string percentage(double value) {
    return value > 0.01 ? fmt::format("{:.{}f}", value, value >= 1 ? 2 : 4) : fmt::format("{:.3e}", value);
  }

  void add_last_rows(const results::Results& results) override {
    for (const auto& [name_index, timing, share] : statistics_.by_time()) {
      add_row(csv_string(results.names[name_index]), timing.calls, timing.total, number(timing.mean()),
              percentage(share), timing.shortest, timing.longest, number(timing.deviation()));
    }
  }

  const results::Statistics& statistics_;
};

constexpr const char* kAgentProperties =
    "Cpu_Cores_Count Simd_Count Cpu_Core_Id_Base Simd_Id_Base Max_Waves_Per_Simd Lds_Size_In_Kb "
    "Gds_Size_In_Kb Num_Gws Wave_Front_Size Num_Xcc Cu_Count Array_Count Num_Shader_Banks "
    "Simd_Arrays_Per_Engine Cu_Per_Simd_Array Simd_Per_Cu Max_Slots_Scratch_Cu Gfx_Target_Version Vendor_Id "
    "Device_Id Location_Id Domain Drm_Render_Minor Num_Sdma_Engines Num_Sdma_Xgmi_Engines "
    "Num_Sdma_Queues_Per_Engine Num_Cp_Queues Max_Engine_Clk_Ccompute Max_Engine_Clk_Fcompute "
    "Sdma_Fw_Version Fw_Version Capability Cu_Per_Engine Max_Waves_Per_Cu Family_Id Workgroup_Max_Size "
    "Grid_Max_Size Local_Mem_Size Hive_Id Gpu_Id Workgroup_Max_Dim_X Workgroup_Max_Dim_Y Workgroup_Max_Dim_Z "
    "Grid_Max_Dim_X Grid_Max_Dim_Y Grid_Max_Dim_Z";

class AgentInfo : public CsvFile {
 public:
  explicit AgentInfo(OutputFile& file)
      : CsvFile(file,
                fmt::format("Node_Id Logical_Node_Id Agent_Type {} Name Vendor_Name Product_Name Model_Name",
                            kAgentProperties)) {}

 private:
  // The format has no column for a host, so it describes the first.
  void add_last_rows(const results::Results& results) override {
    if (results.runs.empty()) return;
    const results::Run& run = results.runs.front();
    std::vector<results::Agent> agents = run.agents;
    std::ranges::sort(agents, {}, &results::Agent::node_id);
    for (const results::Agent& agent : agents) {
      std::vector<uint64_t> values;
      for (std::string key : words_of(kAgentProperties)) {
        for (char& letter : key) letter = static_cast<char>(std::tolower(letter));
        values.push_back(agent.property(key));
      }
      add_row(agent.node_id, agent.logical_node_id, csv_string(agent.is_gpu ? "GPU" : "CPU"),
              fmt::format("{}", fmt::join(values, ",")), csv_string(agent.name),
              csv_string(agent.vendor_name), csv_string(run.product_name(agent)),
              csv_string(agent.model_name));
    }
  }
};

}  // namespace

std::unique_ptr<results::Sink> counter_collection_csv(OutputFile& file) {
  return std::make_unique<CounterCollection>(file);
}

std::unique_ptr<results::Sink> kernel_trace_csv(OutputFile& file) {
  return std::make_unique<KernelTrace>(file);
}

std::unique_ptr<results::Sink> kernel_stats_csv(OutputFile& file, const results::Statistics& statistics) {
  return std::make_unique<KernelStats>(file, statistics);
}

std::unique_ptr<results::Sink> agent_info_csv(OutputFile& file) { return std::make_unique<AgentInfo>(file); }

}  // namespace aqlprof::writers
