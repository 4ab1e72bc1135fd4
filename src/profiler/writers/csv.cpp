// rocprofv3's CSV files of dispatches and agents.

#include <algorithm>
#include <charconv>
#include <cmath>

#include "profiler/results/valuation.h"
#include "profiler/writers/csv_file.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

std::string agent_field(const results::Device& device) {
  return csv_string(device.run->label(*device.agent));
}

// LDS_Block_Size to SGPR_Count.
CsvFields& add_resources(CsvFields& fields, const results::Row& row) {
  return fields.add(row.lds_block_size(), row.dispatch.scratch_bytes, row.kernel.vgprs, row.kernel.agprs,
                    row.kernel.sgprs);
}

// "%.6f" from 1 up, and "%.8e" below.
class CounterValue {
 public:
  std::string_view operator()(double value) {
    if (!std::isfinite(value) || value == 0) return "0.00000000e+00";
    char* const last = text_.data() + text_.size();
    if (value < 1) return {text_.data(), std::to_chars(text_.data(), last, value, kScientific, 8).ptr};
    // Most values are counts, and whole numbers are much quicker to write.
    if (value < 0x1p53 && value == static_cast<double>(static_cast<uint64_t>(value))) {
      char* const point = std::to_chars(text_.data(), last, static_cast<uint64_t>(value)).ptr;
      return {text_.data(), std::copy_n(".000000", 7, point)};
    }
    return {text_.data(), std::to_chars(text_.data(), last, value, std::chars_format::fixed, 6).ptr};
  }

 private:
  static constexpr auto kScientific = std::chars_format::scientific;
  std::array<char, 320> text_{};  // holds the greatest double
};

class CounterCollection : public CsvFile {
 public:
  CounterCollection(OutputFile& file, std::optional<std::vector<std::string>> requests)
      : CsvFile(file, fmt::format("{} Start_Timestamp End_Timestamp", kCounterColumns)),
        requests_(std::move(requests)) {}

  void add(const results::Row& row) override {
    if (row.values == nullptr) return;
    const records::Dispatch& dispatch = row.dispatch;
    const DeviceFields& device = fields_of(row.device);
    add_counter_lead(lead_.clear(), row, device.agent, quoted(row.name, row.name_index));
    times_.clear().add(dispatch.start, dispatch.end);
    for (const auto& [column, name] : device.counters) {
      if (row.has(column)) add_row(lead_.text(), name, value_(row.values->total(column)), times_.text());
    }
  }

 private:
  struct DeviceFields {
    std::string agent;
    std::vector<std::pair<size_t, std::string>> counters;  // each column, with its name in this file
  };

  const DeviceFields& fields_of(const results::Device& device) {
    const auto [entry, is_new] = devices_.try_emplace(device.index);
    DeviceFields& fields = entry->second;
    if (!is_new) return fields;
    fields.agent = agent_field(device);
    if (requests_) {
      for (const auto& [column, name] : results::find_columns(device, *requests_)) {
        fields.counters.emplace_back(column, csv_string(name));
      }
      return fields;
    }
    for (size_t column = 0; column < device.columns.size(); ++column) {
      if (!device.columns[column].requested) continue;
      fields.counters.emplace_back(column, csv_string(device.columns[column].quantity.name));
    }
    return fields;
  }

  std::optional<std::vector<std::string>> requests_;
  std::map<size_t, DeviceFields> devices_;
  CsvFields lead_;
  CsvFields times_;
  CounterValue value_;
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
    const records::Dispatch& dispatch = row.dispatch;
    std::string& agent = agents_[row.device.index];
    if (agent.empty()) agent = agent_field(row.device);
    add_resources(sizes_.clear(), row);
    for (const auto& size : {dispatch.workgroup, dispatch.grid}) sizes_.add(size[0], size[1], size[2]);
    add_row("\"KERNEL_DISPATCH\"", agent, dispatch.queue, row.dispatch.stream, dispatch.thread, row.id,
            row.kernel_id, quoted(row.name, row.name_index), row.correlation(), dispatch.start, dispatch.end,
            sizes_.text());
  }

 private:
  std::map<size_t, std::string> agents_;
  CsvFields sizes_;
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
      CsvFields values;
      for (const std::string& key : split_words(kAgentProperties))
        values.add(agent.property(lower_case(key)));
      add_row(agent.node_id, agent.logical_node_id, csv_string(agent.is_gpu ? "GPU" : "CPU"), values.text(),
              csv_string(agent.name), csv_string(agent.vendor_name), csv_string(run.product_name(agent)),
              csv_string(agent.model_name));
    }
  }
};

}  // namespace

void add_counter_lead(CsvFields& fields, const results::Row& row, std::string_view agent,
                      std::string_view kernel_name) {
  const records::Dispatch& dispatch = row.dispatch;
  fields.add(row.correlation(), row.id, agent, dispatch.queue, row.device.process->pid, dispatch.thread,
             results::volume(dispatch.grid), row.kernel_id, kernel_name, results::volume(dispatch.workgroup));
  add_resources(fields, row);
}

std::unique_ptr<results::Sink> counter_collection_csv(
    OutputFile& file, const std::optional<std::vector<std::string>>& requests) {
  return std::make_unique<CounterCollection>(file, requests);
}

std::unique_ptr<results::Sink> kernel_trace_csv(OutputFile& file) {
  return std::make_unique<KernelTrace>(file);
}

std::unique_ptr<results::Sink> agent_info_csv(OutputFile& file) { return std::make_unique<AgentInfo>(file); }

}  // namespace aqlprof::writers
