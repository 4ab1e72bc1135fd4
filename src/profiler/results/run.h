// What a run set out to collect. Saved before the program starts, it makes the raw records readable on any
// machine and after any ending. See docs/file-formats.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profiler/metrics/counter_blocks.h"
#include "profiler/metrics/definitions.h"
#include "profiler/records/kernel_name.h"

namespace aqlprof::results {

// A CPU or a GPU.
struct Agent {
  bool is_gpu = false;
  uint32_t node_id = 0;          // the driver's number
  uint32_t logical_node_id = 0;  // among the nodes that the user may open
  uint32_t type_index = 0;       // among CPUs, or among GPUs
  std::string name;              // a GPU's true target, such as gfx90a; a CPU's model
  std::string vendor_name;
  std::string product_name;
  std::string model_name;
  // The numeric columns of agent_info.csv, named in lower case. One that is missing counts as 0.
  std::map<std::string, uint64_t> properties;
  // One bit for each active CU, and one mask for each shader array, engine by engine. The driver tells only
  // those of the first XCC. Empty if unknown.
  std::vector<uint32_t> cu_masks;
  // The counters and metrics to report for this GPU, over all passes, for Catalogue::resolve_all.
  std::vector<std::string> requests;
  // If kernels were executed on the simulator: where each event's count came from, by a name such as SQ:4.
  std::map<std::string, std::string> origins;

  bool operator==(const Agent&) const = default;
  uint64_t property(const std::string& key) const;
  metrics::Topology topology() const;
};

using NameForm = records::NameForm;
enum class AgentIndex : uint8_t { kRelative, kAbsolute, kTypeRelative };

struct Run {
  std::vector<std::string> command;
  std::string host;
  std::optional<uint32_t> rank;  // under MPI or Slurm
  bool simulated = false;
  bool executed = false;  // the simulator ran the kernels' code
  std::vector<Agent> agents;
  std::vector<metrics::Definition> definitions;  // the user's own
  size_t passes = 1;                             // as planned, whether this job runs them all or one
  NameForm name_form = NameForm::kDemangled;
  AgentIndex agent_index = AgentIndex::kRelative;

  // As the Agent_Id column has it: "Agent 2" or "GPU 0".
  std::string label(const Agent& agent) const;
  // Says so if the GPU is simulated.
  std::string product_name(const Agent& agent) const;
};

// For the prefix DIR/NAME, the folder DIR/NAME_records. It holds the run and the records of its passes.
std::filesystem::path records_folder(const std::filesystem::path& prefix);

// The records folders in or under these folders, each once. Throws for a folder that has none.
std::vector<std::filesystem::path> find_records(const std::vector<std::filesystem::path>& folders);

// Where the tool writes the records of a pass, counted from 1.
std::filesystem::path pass_folder(const std::filesystem::path& records, size_t pass);

// Call before the first pass. Creates the folders and removes the records of an earlier run under the same
// name. With `only_pass`, the other passes stay if they are of the same run, so `--pass N` jobs may share a
// name, even at the same time.
void save_run(const std::filesystem::path& records, const Run& run, std::optional<size_t> only_pass = {});

// Throws std::runtime_error, naming the file, if it is damaged or of a newer format.
Run load_run(const std::filesystem::path& records);

// Whether two runs are jobs of one plan for one rank, so that their passes belong together.
bool same_plan(const Run& a, const Run& b);

}  // namespace aqlprof::results
