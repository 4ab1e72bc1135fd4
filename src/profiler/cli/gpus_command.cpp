#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "profiler/cli/common_options.h"
#include "profiler/run/gpus.h"
#include "profiler/run/hazards.h"

namespace aqlprof::cli {
namespace {

void print_gpu(const run::Node& gpu) {
  const auto row = [](const char* label, const std::string& text) {
    fmt::print("  {:<13}{}\n", label, text);
  };
  const metrics::Topology topology = gpu.topology();
  const uint64_t location = gpu.property("location_id");
  fmt::print("GPU {}: {}  {}\n", gpu.type_index, gpu.name, gpu.product_name);
  row("Place", fmt::format("agent {}, driver node {}, PCI {:04x}:{:02x}:{:02x}.{}, renderD{}",
                           gpu.logical_node_id, gpu.node_id, gpu.property("domain"), location >> 8 & 0xFF,
                           location >> 3 & 0x1F, location & 7, gpu.property("drm_render_minor")));
  row("Topology",
      fmt::format("XCCs: {}, shader engines: {}, arrays per engine: {}, compute units: {}",
                  topology.xcc_count, topology.se_count, topology.arrays_per_se, topology.cu_count));
  row("Compute unit", fmt::format("{} SIMDs, {} waves each, wave size {}, {} KiB LDS",
                                  gpu.property("simd_per_cu"), gpu.property("max_waves_per_simd"),
                                  gpu.property("wave_front_size"), gpu.property("lds_size_in_kb")));
  if (!gpu.power_level.empty()) row("Power level", gpu.power_level);
  const std::string refusal = gpu.refusal();
  row("Support", refusal.empty() ? "supported; `aqlprof list --gpu " + gpu.name + "` shows its counters"
                                 : "not supported: " + refusal);
  if (!gpu.visible) row("Hidden", "by ROCR_VISIBLE_DEVICES");
}

void print_gpus(std::vector<run::Node> nodes) {
  std::erase_if(nodes, [](const run::Node& node) { return !node.is_gpu; });
  if (nodes.empty()) throw std::runtime_error(run::why_no_gpu());
  for (const run::Node& gpu : nodes) {
    if (gpu.type_index > 0) fmt::print("\n");
    print_gpu(gpu);
  }
  if (const auto warning = run::power_level_warning(nodes)) fmt::print("\n{}\n", *warning);
}

}  // namespace

void add_gpus_command(CLI::App& app) {
  struct Arguments : MachineOptions {
    bool json = false;
  };
  const auto given = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("gpus", "Show each GPU, its topology and whether it is supported");
  given->add_sim(*command, "Show simulated GPUs");
  command->add_flag("--json", given->json, "Print all that the driver says of CPUs and GPUs, as JSON");
  command->callback([given] {
    const run::Machine machine = given->machine();
    const auto nodes = run::find_nodes(machine);
    if (given->json) {
      fmt::print("{}\n", run::nodes_as_json(nodes, machine.simulated()));
    } else {
      print_gpus(nodes);
    }
  });
}

}  // namespace aqlprof::cli
