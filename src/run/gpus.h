// The machine's CPUs and GPUs, as the kernel driver describes them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace aqlprof::run {

struct Node {
  bool is_gpu = false;
  uint32_t node_id = 0;          // the driver's number: `-A absolute`
  uint32_t logical_node_id = 0;  // among the nodes that we may open, as HSA_AGENT_INFO_NODE: `-A relative`
  uint32_t type_index = 0;       // among CPUs, or among GPUs: `-A type-relative`, `NAME:device=N`
  std::string name;              // a GPU's true target, such as gfx90a; a CPU's model
  std::string vendor_name;
  std::string product_name;
  std::string model_name;
  uint64_t unique_id = 0;
  // The numeric columns of agent_info.csv from Cpu_Cores_Count to Grid_Max_Dim_Z, named in lower case as
  // in formulas: simd_count, num_xcc, array_count... All are present, for CPUs too.
  std::map<std::string, uint64_t> properties;
};

// Asks the driver, in this process. Empty if there is no driver.
std::vector<Node> query_nodes();

}  // namespace aqlprof::run
