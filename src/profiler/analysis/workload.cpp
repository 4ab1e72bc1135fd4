#include "profiler/analysis/workload.h"

#include <tuple>

namespace aqlprof::analysis {

void Launches::add(const Launch& launch) {
  const double time = launch.values[metrics::kDuration];
  if (count++ == 0 || time > longest.values[metrics::kDuration]) longest = launch;
  duration.add(time);
  grid_size.add(launch.values[metrics::kGridSize]);
  workgroups.add(launch.workgroups);
}

void MeasuredKernel::add_launch(const Launch& launch, bool is_counted) {
  all.add(launch);
  if (is_counted) counted.add(launch);
}

size_t Workload::add_gpu(const GpuDescription& description) {
  const auto kind = [](const GpuDescription& gpu) {
    return std::tie(gpu.product, gpu.run, gpu.topology.target, gpu.topology.xcc_count, gpu.topology.cu_count);
  };
  for (size_t i = 0; i < gpus.size(); ++i) {
    if (kind(gpus[i].description) == kind(description)) return i;
  }
  gpus.push_back({description, metrics::Catalogue(description.topology), {}});
  by_name_.emplace_back();
  return gpus.size() - 1;
}

MeasuredKernel& Workload::kernel(size_t gpu, const std::string& name) {
  const auto [entry, is_new] = by_name_[gpu].try_emplace(name, kernels.size());
  if (is_new) kernels.push_back({name, gpu});
  return kernels[entry->second];
}

MeasuredKernel& Workload::group(size_t gpu, const std::string* range, const std::string& name) {
  if (grouping == Grouping::kKernel) return kernel(gpu, name);
  const std::string title = range != nullptr ? *range : "(no range)";
  return kernel(gpu, grouping == Grouping::kRange ? title : title + ": " + name);
}

}  // namespace aqlprof::analysis
