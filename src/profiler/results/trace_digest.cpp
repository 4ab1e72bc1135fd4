#include "profiler/results/trace_digest.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/readable.h"
#include "profiler/decode/decoder.h"

namespace aqlprof::results {
namespace {

constexpr size_t kMaxSteps = 512;

class Digester : public decode::Listener {
 public:
  void occupancy(uint64_t time, uint32_t waves_in_flight) override {
    if (!origin_) origin_ = time;
    const uint64_t until = std::max(time - *origin_, now_);
    while (until / step_ >= kMaxSteps) double_step();
    while (now_ < until) {
      const uint64_t cycles = std::min(until - now_, step_ - now_ % step_);
      wave_cycles_[now_ / step_] += static_cast<double>(cycles) * waves_;
      now_ += cycles;
    }
    waves_ = waves_in_flight;
  }

  void notice(const decode::Notice& notice) override {
    if (first_notice_.empty()) first_notice_ = fmt::format("at byte {}: {}", notice.offset, notice.cause);
  }

  TraceDigest finish(const decode::Summary& summary) {
    if (origin_ && waves_ > 0) occupancy(std::max(summary.cycles, *origin_), 0);
    TraceDigest digest{.summary = summary, .step = step_, .first_notice = first_notice_};
    for (size_t i = 0; i < now_ / step_ + (now_ % step_ == 0 ? 0 : 1); ++i) {
      digest.occupancy.push_back(wave_cycles_[i] / static_cast<double>(std::min(step_, now_ - i * step_)));
    }
    return digest;
  }

 private:
  void double_step() {
    for (size_t i = 0; i < kMaxSteps; ++i) {
      wave_cycles_[i] = 2 * i < kMaxSteps ? wave_cycles_[2 * i] + wave_cycles_[2 * i + 1] : 0;
    }
    step_ *= 2;
  }

  std::array<double, kMaxSteps> wave_cycles_{};
  std::optional<uint64_t> origin_;
  uint64_t step_ = 1;
  uint64_t now_ = 0;
  uint32_t waves_ = 0;
  std::string first_notice_;
};

}  // namespace

TraceDigest digest_trace(const std::filesystem::path& file, std::string_view target) {
  Digester digester;
  return digester.finish(decode::decode_file(file, digester, decode::generation_of(target)));
}

}  // namespace aqlprof::results
