#include "profiler/decode/paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "profiler/decode/code_map.h"
#include "profiler/decode/matching.h"
#include "profiler/decode/wave_clock.h"

namespace aqlprof::decode {
namespace {

constexpr std::array<std::string_view, 18> kStepPhrases = {"an instruction of unknown kind",
                                                           "a scalar memory access",
                                                           "scalar arithmetic",
                                                           "a vector memory access",
                                                           "a flat memory access",
                                                           "an LDS access",
                                                           "vector arithmetic",
                                                           "a taken branch",
                                                           "a branch not taken",
                                                           "a wait or no-op",
                                                           "a trap",
                                                           "a message",
                                                           "a ray-tracing instruction",
                                                           "a barrier",
                                                           "a jump",
                                                           "a return",
                                                           "a gap",
                                                           "the wave's end"};

}  // namespace

class PathDecoder::Follower : public Listener, public StepListener {
 public:
  Follower(Program& program, Listener& listener, std::span<PathListener* const> paths,
           const FollowOptions& options)
      : decoder(*this, options.generation, {this, options.cu}),
        code_(program, options.kernel),
        listener_(listener),
        listeners_(paths.begin(), paths.end()) {}

  Decoder decoder;

  void wave(const Wave& wave) override { listener_.wave(wave); }
  void occupancy(std::uint64_t time, std::uint32_t waves) override { listener_.occupancy(time, waves); }
  void counters(const CounterSample& sample) override { listener_.counters(sample); }
  void notice(const Notice& notice) override { listener_.notice(notice); }
  void marker(const Marker& marker) override {
    code_.marker(marker);
    listener_.marker(marker);
  }

  void launch(const Place& place, std::uint64_t time, std::uint64_t entry) override {
    tell(&PathListener::launch, place, time, code_.kernel_name(entry));
  }
  void retire(const Place& place, std::uint64_t time) override { tell(&PathListener::retire, place, time); }

  void take(TracedWave& wave, bool is_last) override {
    Path& path = paths_[wave.number];
    if (!path.has_begun) {
      const auto is_instruction = [](const Step& step) {
        return step.kind < StepKind::kResume && step.kind != StepKind::kTrap;
      };
      if (is_last && std::ranges::none_of(wave.steps, is_instruction)) return;  // its SIMD was not traced
      begin(path, wave);
    }

    const std::size_t kept = is_last ? 0 : kStepsAhead + kUnsettled;
    std::span<Step> steps = wave.steps;
    while (steps.size() > kept) steps = steps.subspan(follow(path, wave, steps));
    wave.steps.erase(wave.steps.begin(), wave.steps.end() - std::ssize(steps));
    tell(&PathListener::executed, wave, std::span<const Execution>(runs_));
    runs_.clear();

    if (!is_last) return;
    report_loss(path);
    tell(&PathListener::done, wave);
    path = {};
  }

 private:
  struct Path {
    bool has_begun = false;
    const Line* line = nullptr;  // the next to run; null once the wave has ended or is lost
    Position last;               // some place in the code object where the wave was last
    WaveClock clock;
    std::optional<Loss> loss;
  };

  void tell(auto method, const auto&... arguments) {
    for (PathListener* listener : listeners_) (listener->*method)(arguments...);
  }

  void begin(Path& path, const TracedWave& wave) {
    const Generation generation = *decoder.generation();
    path.has_begun = true;
    path.clock = WaveClock(wave.start, generation == Generation::kGfx9);
    go_to(path, wave, wave.start,
          wave.has_start ? code_.entry(wave, generation)
                         : Position{.problem = "the wave's start is not in the trace"});
  }

  void go_to(Path& path, const TracedWave& wave, std::uint64_t time, Position position) {
    if (position.line == nullptr) return lose(path, wave, time, std::move(position.problem));
    if (path.loss) path.clock.skip_to(time);
    report_loss(path);
    path.line = position.line;
    path.last = {position.line, position.base};
  }

  static void lose(Path& path, const TracedWave& wave, std::uint64_t time, std::string cause) {
    if (!path.loss) path.loss = {wave.place, time, path.line, std::move(cause)};
    path.line = nullptr;
  }

  void report_loss(Path& path) {
    if (path.loss && (path.loss->instructions != 0 || path.loss->line != nullptr)) {
      tell(&PathListener::lost, *path.loss);
    }
    path.loss.reset();
  }

  // Returns how many of the steps it has used.
  std::size_t follow(Path& path, const TracedWave& wave, std::span<Step> steps) {
    const std::optional<Reading> reading =
        path.line != nullptr ? reading_of(*path.line, steps) : std::nullopt;
    if (reading == Reading::kOwn) [[likely]] {
      run(path, wave, steps[0], steps.subspan(1));
      return 1;
    }
    if (!reading) return stray(path, wave, steps[0]);

    if (reading == Reading::kAbsent) {
      runs_.push_back(path.clock.time_absent(*path.line, steps[0]));
      go_on(path, wave, steps[0], successor(*path.line, false));
      return 0;
    }
    if (reading == Reading::kWithRelease) {
      run(path, wave, steps[0], steps.subspan(1));
      const Execution release = path.clock.time(*runs_.back().line, steps[1], nullptr);
      runs_.back().latency += release.latency;
      runs_.back().stall += release.stall;
      return 2;
    }
    // gfx9 dates issues apart from their kinds, so there only the kinds are out of order.
    if (decoder.generation() == Generation::kGfx9) {
      std::swap(steps[0].kind, steps[1].kind);
    } else {
      std::swap(steps[0], steps[1]);
    }
    return 0;
  }

  void run(Path& path, const TracedWave& wave, const Step& step, std::span<const Step> later) {
    const Line& line = *path.line;
    Execution& execution = runs_.emplace_back();
    execution = path.clock.time(line, step, later.empty() ? nullptr : later.data());
    if (line.footprint.flow == Footprint::Flow::kEnd) {
      path.line = nullptr;
    } else if (line.footprint.flow != Footprint::Flow::kIndirect) [[likely]] {
      go_on(path, wave, step, line_after(line, step.kind));
    } else if (step.address != 0) {
      go_to(path, wave, step.issue, code_.jump(step.address, path.last));
    } else {
      lose(path, wave, step.issue, "the trace does not give the target of this jump");
    }
  }

  static void go_on(Path& path, const TracedWave& wave, const Step& step, const Line* next) {
    if (next == nullptr) [[unlikely]] {
      return lose(path, wave, step.issue, "no instruction is where this one leads");
    }
    path.line = next;
  }

  // A step that belongs to no instruction, or to one that we cannot name.
  std::size_t stray(Path& path, const TracedWave& wave, const Step& step) {
    if (step.kind == StepKind::kGap) {
      lose(path, wave, step.issue, "the GPU dropped tokens");
    } else if (step.kind == StepKind::kResume) {
      path.clock.skip_to(step.issue);
    } else if (step.kind != StepKind::kTrap && (path.line != nullptr || step.kind != StepKind::kEnd)) {
      if (!path.loss) {
        lose(path, wave, step.issue,
             fmt::format(
                 "the trace has {} {}", kStepPhrases[static_cast<std::size_t>(step.kind)],
                 path.line != nullptr ? "here, so this may be the wrong code" : "after the wave's end"));
      }
      ++path.loss->instructions;
    }
    if (step.address != 0) go_to(path, wave, step.issue, code_.jump(step.address, path.last));
    return 1;
  }

  CodeMap code_;
  Listener& listener_;
  std::vector<PathListener*> listeners_;
  std::array<Path, TracedWave::kMost> paths_;
  std::vector<Execution> runs_;
};

PathDecoder::PathDecoder(Program& program, Listener& listener, std::span<PathListener* const> paths,
                         const FollowOptions& options)
    : follower_(std::make_unique<Follower>(program, listener, paths, options)) {}

PathDecoder::~PathDecoder() = default;

Decoder& PathDecoder::decoder() { return follower_->decoder; }

}  // namespace aqlprof::decode
