#include "profiler/run/hazards.h"

#include <fmt/format.h>

#include <filesystem>

namespace aqlprof::run {

std::optional<std::string> power_level_warning(const std::vector<Node>& gpus) {
  std::vector<uint32_t> numbers;
  std::string files;
  for (const Node& gpu : gpus) {
    if (!gpu.is_rdna() || gpu.power_level != "auto") continue;
    numbers.push_back(gpu.type_index);
    files += fmt::format(" /sys/class/drm/renderD{}/device/power_dpm_force_performance_level",
                         gpu.property("drm_render_minor"));
  }
  if (numbers.empty()) return std::nullopt;
  return fmt::format(
      "warning: the power level of GPU {} is `auto`, which on RDNA gates the counters' clock, so that some "
      "read "
      "zero. Remedy: echo profile_standard | sudo tee{}",
      fmt::join(numbers, ", "), files);
}

// The claim is a read lock on the GPU's device file. Other users and containers see it, it ends with the
// process, and it leaves nothing behind. Simulated GPUs have no such file, and take a byte each of their
// machine's folder.
GpuClaim::GpuClaim(const std::vector<Node>& gpus, const Machine& machine) {
  for (const Node& gpu : gpus) {
    const auto minor = static_cast<off_t>(gpu.property("drm_render_minor"));
    const std::string file =
        machine.simulated() ? machine.root().string() : fmt::format("/dev/dri/renderD{}", minor);
    const int opened = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    if (opened < 0) continue;
    locks_.emplace_back(opened, "");

    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = minor, .l_len = 1};
    fcntl(opened, F_OFD_SETLK, &lock);
    lock.l_type = F_WRLCK;
    if (fcntl(opened, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK) shared_.push_back(gpu.type_index);
  }
}

std::optional<std::string> GpuClaim::warning() const {
  if (shared_.empty()) return std::nullopt;
  return fmt::format(
      "warning: another aqlprof is profiling GPU {}. A GPU has one set of counters, so if both programs use "
      "the "
      "same GPU, both results are wrong; keep them apart with ROCR_VISIBLE_DEVICES",
      fmt::join(shared_, ", "));
}

}  // namespace aqlprof::run
