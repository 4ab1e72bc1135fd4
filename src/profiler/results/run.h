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

// Why the records of a pass may hold less than was asked for.
struct Shortfall {
  size_t pass = 0;
  bool failed = false;
  std::string cause;  // empty if the records say it
};

struct Run {
  std::vector<std::string> command;
  std::string host;
  std::optional<uint32_t> rank;  // under MPI or Slurm
  uint32_t ranks = 0;            // of that job; 0 if unknown
  std::string job;               // the launcher's name for it, if it has one
  // Where placeholders tell the ranks apart: the end of DIR/NAME from the first of them on, not filled in.
  std::string name_pattern;
  uint64_t started = 0;  // nanoseconds since 1970
  bool simulated = false;
  bool executed = false;  // the simulator ran the kernels' code
  std::vector<Agent> agents;
  std::vector<metrics::Definition> definitions;  // the user's own
  size_t passes = 1;                             // as planned, whether this job runs them all or one
  NameForm name_form = NameForm::kDemangled;
  AgentIndex agent_index = AgentIndex::kRelative;
  std::vector<Shortfall> shortfalls;
  std::map<std::string, std::string> outputs;  // the files made of the records, each with its size and time

  // As the Agent_Id column has it: "Agent 2" or "GPU 0".
  std::string label(const Agent& agent) const;
  // Says so if the GPU is simulated.
  std::string product_name(const Agent& agent) const;
};

inline constexpr std::string_view kRecordsSuffix = "_records";

// Starts the name of a folder in NAME_records that is laid out as DIR is, for a run that has not taken the
// place of the results there.
inline constexpr std::string_view kUnfinished = "unfinished_";

// For the prefix DIR/NAME, the folder DIR/NAME_records. It holds the run and the records of its passes.
std::filesystem::path records_folder(const std::filesystem::path& prefix);

// The records folders in or under these folders, each once: under each name, those of the latest job. The
// notices name what is left out, and ranks that are missing. For a folder that has none, and for a file, the
// rocpd databases. Throws if there are none of those either.
std::vector<std::filesystem::path> find_records(const std::vector<std::filesystem::path>& folders,
                                                std::vector<std::string>& notices);
std::vector<std::filesystem::path> find_records(const std::vector<std::filesystem::path>& folders);

// The records folders of the unfinished runs in one, newest first.
std::vector<std::filesystem::path> unfinished_records(const std::filesystem::path& records);

// Where the tool writes the records of a pass, counted from 1.
std::filesystem::path pass_folder(const std::filesystem::path& records, size_t pass);

// What we can show that the tool wrote in a pass: record files, by their names, and the thread traces and
// code objects that those list and that lie beside the records folder, under its name.
std::vector<std::filesystem::path> own_record_files(const std::filesystem::path& records, size_t pass);
std::vector<std::filesystem::path> own_trace_files(const std::filesystem::path& records, size_t pass);

// Removes those two kinds, and the pass's folder if it holds nothing else.
void remove_pass(const std::filesystem::path& records, size_t pass);

// Writes run.json, whole or not at all.
void write_run(const std::filesystem::path& records, const Run& run);

// The same, with an empty folder for each pass, or for the only one.
void save_run(const std::filesystem::path& records, const Run& run, std::optional<size_t> only_pass = {});

bool has_run_file(const std::filesystem::path& records);

// Throws std::runtime_error, naming the file, if it is damaged or of a newer format.
Run load_run(const std::filesystem::path& records);

// Whether two runs are jobs of one plan for one rank, so that their passes belong together.
bool same_plan(const Run& a, const Run& b);

}  // namespace aqlprof::results
