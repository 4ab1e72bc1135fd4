#include "profiler/results/saved_run.h"

#include <cstdio>
#include <memory>

#include "profiler/metrics/planner.h"

namespace aqlprof::test {

results::Run make_run(const std::vector<std::string>& requests, size_t passes, const std::string& target) {
  const metrics::Topology topology = metrics::typical_topology(target);
  const results::Agent cpu{.name = "Some CPU", .vendor_name = "CPU", .properties = {{"cpu_cores_count", 8}}};
  const results::Agent gpu{
      .is_gpu = true,
      .node_id = 3,
      .logical_node_id = kGpuNode,
      .name = target,
      .vendor_name = "AMD",
      .product_name = "Some GPU",
      .properties = {{"num_xcc", topology.xcc_count},
                     {"num_shader_banks", topology.se_count},
                     {"cu_count", topology.cu_count},
                     {"simd_arrays_per_engine", topology.arrays_per_se}},
      .requests = requests,
  };
  results::Run run{
      .command = {"./app", "an argument"}, .host = "node1", .simulated = true, .agents = {cpu, gpu}};
  run.passes = passes;
  run.definitions = {{.name = "HITS_PER_MISS",
                      .formula = "reduce(TCC_HIT,sum) / reduce(TCC_MISS,sum)",
                      .unit = "ratio",
                      .description = "Hits for each <b>miss</b>.",
                      .targets = {"gfx90a", "gfx942"}}};
  return run;
}

RecordedProcess::RecordedProcess(const std::filesystem::path& records, const results::Run& run, size_t pass,
                                 const std::vector<std::string>& counters, uint32_t pid, uint32_t node)
    : writer_(results::pass_folder(records, pass), pid), node_(node) {
  writer_.add(records::Process{.pid = pid, .command = run.command});
  if (counters.empty()) return;
  const metrics::Catalogue catalogue(run.agents.back().topology());
  const metrics::Plan plan = metrics::plan_passes(catalogue, catalogue.resolve_all(counters));
  const records::Layout layout{
      .id = 1, .node = node, .samples = catalogue.gpu().samples(plan.passes.at(0).events)};
  samples_ = layout.samples.size();
  writer_.add(layout);
}

RecordedProcess& RecordedProcess::add(const Launch& launch) {
  const auto [kernel, is_new] = kernels_.try_emplace(launch.symbol, kernels_.size() + 1);
  if (is_new) {
    writer_.add(records::Kernel{.id = kernel->second,
                                .node = node_,
                                .symbol = launch.symbol,
                                .vgprs = 128,
                                .sgprs = 32,
                                .wave_size = 64});
  }
  records::Dispatch dispatch{
      .id = ++dispatches_,
      .launch = launch.launch != 0 ? launch.launch : ++launches_[launch.symbol],
      .node = node_,
      .queue = launch.queue,
      .thread = 77,
      .kernel = kernel->second,
      .grid = {launch.grid, 2, 1},
      .workgroup = {128, 2, 1},
      .lds_bytes = 600,
      .scratch_bytes = 16,
      .start = now_,
      .end = now_ + launch.duration,
      .selected = launch.selected,
      .layout = launch.selected && samples_ > 0 ? 1U : 0U,
      .correlation = launch.correlation,
      .stream = launch.stream,
      .range = launch.range,
  };
  now_ = dispatch.end + 500;
  for (size_t i = 0; dispatch.layout != 0 && i < samples_; ++i) {
    dispatch.values.push_back(launch.value + launch.slope * i);
  }
  if (!launch.trace.empty()) writer_.add(records::TraceFile{dispatch.id, node_, 0, "../../" + launch.trace});
  writer_.add(dispatch);
  return *this;
}

void add_traced_step(RecordedProcess& process) {
  using enum records::Domain;
  using Operation = records::Allocation::Operation;
  constexpr uint64_t kAddress = 0x7f0000001000;
  process.add({.value = 7, .correlation = 2, .stream = 3, .range = "step"});
  for (const records::Record& record : std::initializer_list<records::Record>{
           records::Span{kHsaCore, 77, 3, 2, 2200, 2400, false, "hsa_signal_store_screlease"},
           records::Span{kHipRuntime, 77, 2, 1, 2000, 3000, false, "hipLaunchKernel"},
           records::Allocation{Operation::kAllocate, 77, 4, kGpuNode, kAddress, 8192, 6600, 6700},
           records::Copy{77, 4, 3, 0, kGpuNode, false, true, true, 4096, 7000, 8500},
           records::Allocation{Operation::kFree, 77, 4, records::kNoNode, kAddress, 0, 8600, 8800},
           records::Span{kHipRuntime, 77, 4, 1, 6500, 9000, false, "hipMemcpy"},
           records::Span{kMarker, 77, 5, 1, 9500, 9500, false, "=done, \"at last\""},
           records::Span{kMarker, 77, 1, 0, 1000, 10000, false, "step"},
           records::Span{kMarker, 77, 6, 1, 9700, 12000, true, "epoch"}}) {
    process.add_record(record);
  }
}

Written write_outputs(const std::filesystem::path& folder, const writers::Outputs& outputs) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> terminal(std::tmpfile(), &std::fclose);
  Written written{writers::write_outputs(results::find_records({folder}), outputs, terminal.get())};
  std::rewind(terminal.get());
  for (int c = 0; (c = std::fgetc(terminal.get())) != EOF;) written.terminal += static_cast<char>(c);
  return written;
}

}  // namespace aqlprof::test
