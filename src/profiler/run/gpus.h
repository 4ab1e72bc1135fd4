// The machine's CPUs and GPUs, as the kernel driver describes them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profiler/results/run.h"
#include "profiler/run/machine.h"

namespace aqlprof::run {

struct Node : results::Agent {
  bool visible = true;      // not hidden by ROCR_VISIBLE_DEVICES
  std::string power_level;  // power_dpm_force_performance_level; empty if unknown
  uint64_t unique_id = 0;

  // Such as "GPU 1 (gfx90a)".
  std::string title() const;

  bool is_rdna() const;

  // Why the library cannot profile this GPU; empty if it can.
  std::string refusal() const;
};

// Those that we may open. Empty if there is no driver.
std::vector<Node> find_nodes(const Machine& machine);

// What `aqlprof gpus --json` prints.
std::string nodes_as_json(const std::vector<Node>& nodes, bool simulated);

// Applies the value of ROCR_VISIBLE_DEVICES as the runtime does: indices and UUIDs, up to the first bad one.
void hide_unlisted_gpus(std::vector<Node>& nodes, const std::string& visible_devices);

// For a machine that shows no GPU: the likely cause, and what to do.
std::string why_no_gpu();

}  // namespace aqlprof::run
