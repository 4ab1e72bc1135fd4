#include "library/stream/plan.h"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>

#include "library/hw/message.h"
#include "library/pmc/plan.h"

namespace aqlprof::stream {
namespace {

constexpr uint16_t kUnusedWord = 0xFFFF;
// A counter has this many lanes, which share one depth.
constexpr uint32_t kLanesOfOneDepth = 4;

// One copy of a channel, as the mux sees it.
struct Source {
  const Channel* channel;
  uint32_t mux_instance;
  size_t entry;  // of the descriptor's map

  // AMD's order. With 32-bit values first, their halves stay one above the other.
  auto rank() const { return std::tuple(!channel->wide, channel->block->id, mux_instance, channel->lane); }
};

// Even lanes fill lines 0, 2, 4, and odd lanes 1, 3, 5.
class Segment {
 public:
  // Returns the word's position.
  uint16_t add(uint32_t lane, uint16_t word) {
    const uint32_t taken = taken_[lane % 2]++;
    const uint32_t line = taken / kWordsPerLine * 2;
    words.resize(std::max<size_t>(words.size(), size_t{line + 2} * kWordsPerLine), kUnusedWord);
    const uint32_t position = (line + lane % 2) * kWordsPerLine + taken % kWordsPerLine;
    words[position] = word;
    return position;
  }
  // Leaves words unused, until the next even and odd lanes lie one above the other.
  void align_halves() { taken_[0] = taken_[1] = std::max(taken_[0], taken_[1]); }

  std::vector<uint16_t> words;

 private:
  std::array<uint32_t, 2> taken_{};
};

uint16_t map_flags(const Channel& channel) {
  const hw::Scope scope = channel.block->scope;
  return (channel.wide ? kWide : 0) | (scope == hw::Scope::kXcc ? kGlobal : 0) |
         (scope == hw::Scope::kArray ? kPerArray : 0) | (scope == hw::Scope::kWgp ? kPerArray | kPerWgp : 0);
}

// In the order of the descriptor's map.
std::vector<Source> sources_of(std::span<const Channel> channels) {
  constexpr int kMuxArrayShift = 5;
  constexpr int kMuxWgpShift = 1;
  std::vector<Source> sources;
  for (const Channel& channel : channels) sources.push_back({&channel, channel.instance, sources.size()});
  for (const Channel& channel : channels) {
    const uint32_t wgps = channel.block->wgps;
    for (uint32_t copy = 1; copy < channel.block->arrays * wgps; ++copy) {
      sources.push_back({&channel,
                         copy / wgps << kMuxArrayShift | copy % wgps << kMuxWgpShift | channel.instance,
                         sources.size()});
    }
  }
  return sources;
}

uint32_t lines_of(const hw::Chip& chip, std::span<const uint16_t> mux, const char* segment,
                  const char* address) {
  // The RAM is addressed in dwords, and one more than the lines take ends it.
  const uint32_t most = chip.registers[address].fields.front().max() / kWordsPerLine * 2;
  const uint32_t lines = mux.size() / kWordsPerLine;
  if (lines <= most) return lines;
  throw std::runtime_error(text(chip.name, ": the events need ", lines, " lines of a sample's ", segment,
                                " segment, which has ", most, "; stream fewer events or instances"));
}

Interval checked_interval(const hw::Chip& chip, Interval interval) {
  const hw::StreamDesign& design = design_of(chip);
  if (interval.cycles < design.least_interval || interval.cycles > design.most_interval) {
    throw std::invalid_argument(text(chip.name, ": the sample interval is from ", design.least_interval,
                                     " to ", design.most_interval, " cycles, and ", interval.cycles,
                                     " was asked for"));
  }
  if (interval.of_reference_clock && !design.has_reference_clock) {
    throw std::invalid_argument(text(chip.name, " times its samples by the shader clock only"));
  }
  return interval;
}

}  // namespace

const hw::StreamDesign& design_of(const hw::Chip& chip) {
  if (chip.family.streaming == nullptr) {
    std::string able;
    for (const hw::Target& target : hw::targets()) {
      if (target.family.streaming != nullptr) able += text(" ", target.name);
    }
    throw std::runtime_error(text(chip.name, " cannot stream counters (SPM); these can:", able));
  }
  if (const hw::StreamTiming* timing = chip.target.variant.stream_timing) {
    if (chip.facts.is_virtual_function && !timing->works_in_virtual_function) {
      throw std::runtime_error(
          text(chip.name, " cannot stream counters (SPM) in a virtual machine (SR-IOV)"));
    }
    if (chip.topology.engines_per_xcc() != hw::BlockDelays::kEngines) {
      throw std::runtime_error(text(chip.name, " streams counters (SPM) only with ",
                                    hw::BlockDelays::kEngines, " shader engines in each XCC"));
    }
  }
  return *chip.family.streaming;
}

Channel channel_of(const hw::Chip& chip, const pmc::Event& event) {
  const std::span<const hw::StreamedBlock> streamed = design_of(chip).blocks;
  const auto wiring = std::ranges::find(streamed, event.block, &hw::StreamedBlock::id);
  const std::string subject = text(chip.name, ": block ", hw::block_name(event.block));
  if (wiring == streamed.end()) {
    std::string able;
    for (const hw::StreamedBlock& block : streamed) able += " " + hw::block_name(block.id);
    throw std::invalid_argument(text(subject, " cannot be streamed; these can:", able));
  }
  const uint32_t depth = event.flags >> kDepthShift;
  if (event.flags != depth << kDepthShift) {
    throw std::invalid_argument(
        text(subject, " cannot accumulate in a stream, as the flags of event ", event.id, " ask"));
  }
  if (depth > k32Bits || (depth == k16Bits && wiring->only_32_bits)) {
    throw std::invalid_argument(
        text(subject, " streams values of ", wiring->only_32_bits ? "32" : "16 or 32", " bits only"));
  }
  const hw::Block& block = chip.block(event.block);
  if (event.instance >= block.instances || event.id > block.max_event) {
    try {
      pmc::refuse(chip, block, {event.instance, event.id, pmc::kNoAccumulation, event.block});
    } catch (const std::runtime_error& reason) {
      throw std::invalid_argument(reason.what());
    }
  }
  return {&block, &*wiring, event.instance, event.id, depth == k32Bits || wiring->only_32_bits};
}

Plan::Plan(const hw::Chip& chip, std::span<const pmc::Event> events, Interval interval)
    : chip(chip), design(design_of(chip)), interval(checked_interval(chip, interval)) {
  if (events.empty()) throw std::invalid_argument(text(chip.name, ": the stream has no events"));
  pmc::check_event_count(events.size());
  for (const pmc::Event& event : events) channels_.push_back(channel_of(chip, event));
  assign_lanes();
  lay_out();
  std::ranges::sort(channels_, {},
                    [](const Channel& c) { return std::tuple(c.block->id, c.instance, c.lane); });
}

void Plan::assign_lanes() {
  std::map<std::pair<const hw::Block*, uint32_t>, uint32_t> lanes_taken;
  for (const bool wide : {true, false}) {
    for (Channel& channel : channels_) {
      if (channel.wide != wide) continue;
      uint32_t& taken = lanes_taken[{channel.block, channel.instance}];
      channel.lane = std::exchange(taken, taken + (wide ? 2 : 1));
      if (taken <= channel.wiring->lanes) continue;
      throw std::runtime_error(
          text(chip.name, ": block ", channel.block->name, " streams ", channel.wiring->lanes / 2,
               " events of 32 bits", channel.wiring->only_32_bits ? "" : " or twice as many of 16",
               " for each instance, and more were asked of instance ", channel.instance));
    }
    for (auto& [owner, taken] : lanes_taken) {
      if (!owner.first->has(hw::kSequencer)) taken += -taken % kLanesOfOneDepth;
    }
  }
}

void Plan::lay_out() {
  std::vector<Source> sources = sources_of(channels_);
  if (sources.size() > Descriptor::kMaxEntries) {
    throw std::runtime_error(text(chip.name, ": the events have ", sources.size(),
                                  " values in each shader engine, ", "and a stream's descriptor can list ",
                                  Descriptor::kMaxEntries));
  }
  std::ranges::sort(sources, {}, &Source::rank);

  Segment global;
  Segment engine;
  for (const uint16_t word : design.mux_timestamp) global.add(0, word);
  descriptor_.map.resize(sources.size());
  for (const Source& source : sources) {
    const Channel& channel = *source.channel;
    Segment& segment = channel.block->scope == hw::Scope::kXcc ? global : engine;
    const auto add = [&](uint32_t lane) {
      return segment.add(lane, design.mux_lane.put(lane) | design.mux_instance.put(source.mux_instance) |
                                   design.mux_block.put(channel.wiring->mux_id));
    };
    if (channel.wide) segment.align_halves();
    descriptor_.map[source.entry] = add(channel.lane) | map_flags(channel);
    if (channel.wide) add(channel.lane + 1);
  }

  global_mux_ = std::move(global.words);
  engine_mux_ = std::move(engine.words);
  descriptor_.global_lines = lines_of(chip, global_mux_, "global", "RLC_SPM_GLOBAL_MUXSEL_ADDR");
  descriptor_.engine_lines = lines_of(chip, engine_mux_, "shader engine", "RLC_SPM_SE_MUXSEL_ADDR");
  descriptor_.engines = chip.topology.engines_per_xcc();
  descriptor_.xccs = chip.topology.xccs;
  descriptor_.events = channels_.size();
  if (chip.has(hw::kHasWgps)) {
    descriptor_.arrays = chip.topology.arrays_per_engine;
    descriptor_.wgps = chip.topology.wgp_slots();
  }
}

}  // namespace aqlprof::stream
