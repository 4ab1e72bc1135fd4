#include "simulator/gpu/streamer.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "simulator/gpu/pattern.h"

namespace aqlprof::sim::gpu {
namespace {

constexpr const char* kStreamControl = "RLC_SPM_PERFMON_CNTL";
constexpr const char* kSegmentSizes = "RLC_SPM_PERFMON_SEGMENT_SIZE";
enum StreamState { kStreamReset, kStreamStarted, kStreamStopped };

constexpr uint32_t kLineWords = 16;
constexpr uint16_t kNoLane = 0xFFFF;
constexpr uint32_t kTicksPerMicrosecond = 100;
// How often a real host could swap buffers during a dispatch, and how long we wait for one that never does.
constexpr uint32_t kMicrosecondsPerSwap = 50;
constexpr uint64_t kSwapPatienceTicks = uint64_t{10'000'000} * kTicksPerMicrosecond;

bool is_timestamp(Generation generation, uint16_t word) {
  return generation == Generation::kGfx9 ? word == 0xF0F0 : word >= 0xF840 && word <= 0xF843;
}

bool counts_waves(const Lane& lane) { return lane.block->id == kSqBlock && lane.event == kSqWaves; }

// A pattern's made-up numbers would clamp every sample.
uint64_t total_of(const Activity& activity, const Lane& lane) {
  constexpr uint64_t kPatternModulus = 65521;
  const uint64_t total = activity.count(*lane.block, lane.event, lane.place, {});
  return activity.cycles() != 0 || counts_waves(lane) ? total : total % kPatternModulus;
}

}  // namespace

Streamer::Streamer(const Floorplan& plan, Bus& bus, Host& host, const Counters& counters)
    : plan_(plan), registers_(bus.registers()), host_(host), counters_(counters) {
  if (registers_.find(kStreamControl) == nullptr) return;
  lanes_.emplace(plan, bus);
  xccs_.resize(plan.silicon().xccs);
  bus.on_write(kStreamControl,
               [this](const Access& access, uint32_t value) { xccs_[access.xcc].control = value; });
  bus.on_write(kSegmentSizes,
               [this](const Access& access, uint32_t value) { xccs_[access.xcc].sizes = value; });
  attach_mux(bus, "RLC_SPM_GLOBAL_MUXSEL", &Xcc::global_mux);
  attach_mux(bus, "RLC_SPM_SE_MUXSEL", &Xcc::engine_mux);
  for (const char* name : {"CP_PERFMON_CNTL", "CP_CP_PERFMON_CNTL"}) {
    bus.on_write(name, [this, state = registers_.field(name, "SPM_PERFMON_STATE")](
                           const Access& access, uint32_t value) { set_state(access.xcc, state.of(value)); });
  }
}

void Streamer::attach_mux(Bus& bus, const std::string& name, MuxRam Xcc::*ram) {
  const Bits address = registers_.lowest_field(name + "_ADDR");
  bus.on_write(name + "_ADDR", [=, this](const Access& access, uint32_t value) {
    (xccs_[access.xcc].*ram).address = address.of(value);
  });
  bus.on_write(name + "_DATA", [=, this](const Access& access, uint32_t value) {
    MuxRam& mux = xccs_[access.xcc].*ram;
    if (mux.address > address.of(address.mask))
      throw Fault(name + "_DATA is written past the end of its RAM");
    const size_t at = size_t{2} * mux.address++;
    mux.words.resize(std::max(mux.words.size(), at + 2));
    mux.words[at] = value;
    mux.words[at + 1] = value >> 16;
  });
}

void Streamer::set_state(uint32_t number, uint32_t state) {
  if (state > kStreamStopped) throw Fault(fmt::format("unknown SPM_PERFMON_STATE {}", state));
  if (state == kStreamReset && has_rings_) {
    throw Fault("the stream is reset while the driver has its ring, whose read pointer would be left behind");
  }
  if (state == kStreamStarted && !xccs_[number].running) start(number);
  xccs_[number].running = state == kStreamStarted;
}

// The global segment's, then each engine's.
std::vector<uint32_t> Streamer::segment_lines(uint32_t sizes) const {
  const auto field = [&](const char* name) { return registers_.field(kSegmentSizes, name).of(sizes); };
  const uint32_t engines = plan_.silicon().engines_per_xcc;
  const uint32_t total = registers_.lowest_field(kSegmentSizes).of(sizes);
  std::vector<uint32_t> lines;
  if (plan_.generation() == Generation::kGfx9) {
    lines = {field("GLOBAL_NUM_LINE"), field("SE0_NUM_LINE"), field("SE1_NUM_LINE"), field("SE2_NUM_LINE")};
    lines.push_back(total - std::min(total, std::reduce(lines.begin(), lines.end())));
    lines.resize(1 + engines);
  } else {
    lines.assign(1 + engines, field("SE_NUM_SEGMENT"));
    lines.front() = field("GLOBAL_NUM_SEGMENT");
  }
  if (const uint32_t sum = std::reduce(lines.begin(), lines.end()); sum != total || total == 0) {
    throw Fault(fmt::format("{} gives a sample {} lines, and its segments {}", kSegmentSizes, total, sum));
  }
  return lines;
}

void Streamer::start(uint32_t number) {
  Xcc& xcc = xccs_[number];
  Burst& layout = xcc.empty_burst = {};
  xcc.sampled.clear();
  const std::vector<uint32_t> lines = segment_lines(xcc.sizes);
  for (uint32_t segment = 0; segment < lines.size(); ++segment) {
    const std::vector<uint16_t>& mux = (segment == 0 ? xcc.global_mux : xcc.engine_mux).words;
    if (mux.size() < size_t{lines[segment]} * kLineWords)
      throw Fault("the stream starts with a part of its mux RAM never written");
    for (uint32_t at = 0; at < lines[segment] * kLineWords; ++at, ++layout.sample_words) {
      if (mux[at] == kNoLane) continue;
      if (segment == 0 && is_timestamp(plan_.generation(), mux[at])) {
        layout.timestamp_words.push_back(layout.sample_words);
        continue;
      }
      // Every generation's words have the lane in their lowest bits.
      if (mux[at] % 2 != at / kLineWords % 2)
        throw Fault(fmt::format("the mux RAM has {:#06x} in a line of the other parity", mux[at]));
      const auto engine = segment == 0 ? std::nullopt : std::optional(segment - 1);
      if (const auto lane = lanes_->find(mux[at], number, engine))
        xcc.sampled.push_back({layout.sample_words, *lane});
    }
  }
}

bool Streamer::counting() const { return has_rings_ && std::ranges::any_of(xccs_, &Xcc::running); }

// A pattern has no length, so it gets one that grows with the waves of the busiest place.
uint64_t Streamer::cycles_of(const Activity& activity) const {
  constexpr uint64_t kLeastCycles = 16384;
  constexpr uint64_t kCyclesPerWave = 32;
  if (activity.cycles() != 0) return activity.cycles();
  const Block& sq = *find_block(plan_.generation(), "SQ");
  uint64_t most = 0;
  for (uint32_t engine = 0; engine < plan_.silicon().engines_per_xcc; ++engine) {
    for (const Processor& processor : plan_.processors({0, engine})) {
      most = std::max(most, activity.count(sq, kSqWaves, {0, engine, processor.array, processor.number}, {}));
    }
  }
  return kLeastCycles + kCyclesPerWave * most;
}

void Streamer::count(const Activity& activity) {
  if (!counting()) return;
  const double shader_mhz = plan_.silicon().capacities.clock_mhz;
  const double microseconds = static_cast<double>(cycles_of(activity)) / shader_mhz;
  const uint64_t now = host_.clock();
  for (uint32_t number = 0; number < xccs_.size(); ++number) {
    Xcc& xcc = xccs_[number];
    if (!xcc.running) continue;
    const auto field = [&](const char* name) {
      return registers_.field(kStreamControl, name).of(xcc.control);
    };
    const uint32_t interval =
        field("PERFMON_SAMPLE_INTERVAL") + (plan_.generation() == Generation::kGfx9 ? 0 : 1);
    if (interval == 0) throw Fault("the stream's sample interval is 0");
    Burst burst = xcc.empty_burst;
    burst.ticks_per_sample =
        interval * (field("PERFMON_SAMPLE_INTERVAL_TYPE") != 0 ? 1 : kTicksPerMicrosecond / shader_mhz);
    burst.samples = 1 + static_cast<uint64_t>(microseconds * kTicksPerMicrosecond / burst.ticks_per_sample);
    burst.start_tick = std::max(now, xcc.last_tick);
    xcc.last_tick =
        burst.start_tick + static_cast<uint64_t>(static_cast<double>(burst.samples) * burst.ticks_per_sample);
    const CounterSwitches& switches = counters_.switches(number);
    for (const auto& [word, lane] : xcc.sampled) {
      const bool is_sequencer = lane.block->name.starts_with("SQ");
      if (plan_.silicon().counters_gated || !switches.clocked || (is_sequencer && !switches.compute_enabled))
        continue;
      burst.counts.push_back({word, lane.part, total_of(activity, lane)});
    }
    xcc.ring.add(std::move(burst), static_cast<uint64_t>(microseconds / kMicrosecondsPerSwap));
  }
}

bool Streamer::holds_back() {
  if (std::ranges::none_of(xccs_, [](const Xcc& xcc) { return xcc.ring.is_overfull(); })) return false;
  if (!ignored_since_) ignored_since_ = host_.clock();
  if (host_.clock() - *ignored_since_ < kSwapPatienceTicks) return true;
  overflow();
  return false;
}

void Streamer::overflow() {
  ignored_since_.reset();
  for (Xcc& xcc : xccs_) xcc.ring.overflow();
}

void Streamer::set_rings(bool given) {
  has_rings_ = given;
  ignored_since_.reset();
  for (Xcc& xcc : xccs_) {
    xcc.running = false;
    xcc.ring = {};
  }
}

uint64_t Streamer::most_bytes_waiting() const {
  uint64_t most = 0;
  for (const Xcc& xcc : xccs_) most = std::max(most, xcc.ring.bytes());
  return most;
}

StreamRing::Taken Streamer::take(uint32_t xcc, std::span<std::byte> buffer) {
  ignored_since_.reset();
  return xccs_[xcc].ring.take(buffer);
}

}  // namespace aqlprof::sim::gpu
