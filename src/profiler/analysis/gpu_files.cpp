#include "profiler/analysis/gpu_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/words.h"
#include "library/hw/target.h"
#include "profiler/analysis/csv_reader.h"

namespace aqlprof::analysis {
namespace {

// The count in one of these columns, or else the typical one.
uint32_t count_in(const CsvReader& table, CsvReader::Names names, uint32_t typical) {
  const double value = table.number(table.column(names));
  return value >= 1 && value <= UINT16_MAX ? static_cast<uint32_t>(value) : typical;
}

metrics::Topology typical_of(const CsvReader& table, CsvReader::Names names) {
  try {
    return metrics::typical_topology(table.text(table.column(names)));
  } catch (const std::runtime_error& error) {
    table.fail(error.what());
  }
}

// An HBM channel moves 32 bytes in each cycle of the memory's clock. Other memory is left to the table of
// products.
double bandwidth_in(const CsvReader& table, const metrics::Topology& topology) {
  if (hw::target(topology.target).shader.is_rdna()) return metrics::kUndefined;
  const double stated = table.number(table.column({"hbm_bw"}));
  if (stated > 0) return stated;
  const double computed = table.number(table.column({"max_mclk"})) / 1000 * 32 *
                          table.number(table.column({"num_hbm_channels", "num_memory_channels"}));
  return computed > 0 ? computed : metrics::kUndefined;
}

}  // namespace

GpuFile read_sysinfo(const std::filesystem::path& path) {
  const CsvReader::Names target_columns = {"gpu_arch", "gpu_soc"};
  CsvReader table(path, target_columns);
  if (!table.next()) table.fail("there is no row below the header");
  metrics::Topology topology = typical_of(table, target_columns);
  topology.xcc_count = count_in(table, {"num_xcd"}, topology.xcc_count);
  topology.se_count = count_in(table, {"se_per_gpu", "numSE"}, topology.se_count);
  topology.cu_count = count_in(table, {"cu_per_gpu", "numCU"}, topology.cu_count);
  topology.arrays_per_se = count_in(table, {"sa_per_se"}, topology.arrays_per_se);
  topology.properties["max_engine_clk_fcompute"] = table.number(table.column({"max_sclk", "sclk"}));
  const std::string product(table.text(table.column({"gpu_model", "name"})));
  return {{{"", {product, topology, bandwidth_in(table, topology)}}},
          std::string(table.text(table.column({"command"})))};
}

GpuFile read_agent_info(const std::filesystem::path& path) {
  CsvReader table(path, {"Agent_Type"});
  GpuFile file;
  std::map<std::string, GpuDescription> by_node;
  for (uint32_t index = 0; table.next();) {
    if (upper_case(table.text(table.column({"Agent_Type"}))) != "GPU") continue;
    // An unsupported GPU matters only if it ran something.
    metrics::Topology topology{lower_case(table.text(table.column({"Name"}))),
                               count_in(table, {"Num_Xcc"}, 1), count_in(table, {"Num_Shader_Banks"}, 0),
                               count_in(table, {"Cu_Count"}, 0),
                               count_in(table, {"Simd_Arrays_Per_Engine"}, 1)};
    for (const char* name : {"max_engine_clk_fcompute", "max_waves_per_simd", "lds_size_in_kb"}) {
      if (const double value = table.number(table.column({name})); value > 0)
        topology.properties[name] = value;
    }
    const GpuDescription gpu{std::string(table.text(table.column({"Product_Name"}))), topology};
    file.gpus[fmt::format("gpu {}", index++)] = gpu;
    file.gpus[fmt::format("agent {}", table.number(table.column({"Logical_Node_Id", "Node_Id"})))] = gpu;
    by_node[fmt::format("agent {}", table.number(table.column({"Node_Id"})))] = gpu;
  }
  // rocprofv3 numbers agents by their logical nodes, unless it is told otherwise.
  file.gpus.merge(by_node);
  return file;
}

}  // namespace aqlprof::analysis
