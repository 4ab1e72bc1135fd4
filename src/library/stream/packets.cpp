#include "library/stream/packets.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "library/hw/grbm_index.h"
#include "library/hw/message.h"

namespace aqlprof::stream {
namespace {

// The reset state is the driver's alone: it zeroes the ring's write pointer, and only the driver can move the
// read pointer to match.
enum StreamState : uint32_t { kStreaming = 1, kStreamStopped = 2 };
enum CounterMode : uint32_t { kClampAt16Bits = 1, kClampAt32Bits = 3 };
constexpr uint32_t kStallWhenFull = 3;

void enter(pm4::Writer& out, StreamState state) {
  const hw::Register& control = out.chip.registers[out.chip.family.perfmon_control];
  out.write(control.address, control.encode({{"SPM_PERFMON_STATE", state}}));
}

void set_interval(pm4::Writer& out, const hw::StreamDesign& design, Interval interval) {
  const hw::Register& control = out.chip.registers["RLC_SPM_PERFMON_CNTL"];
  out.write(control.address,
            control.encode_known({{"PERFMON_RING_MODE", kStallWhenFull},
                                  {"PERFMON_SAMPLE_INTERVAL_TYPE", interval.of_reference_clock},
                                  {"PERFMON_SAMPLE_INTERVAL", interval.cycles - design.interval_bias}}));
}

void set_block_delays(pm4::Writer& out, const hw::BlockDelays& delays) {
  const hw::Block& block = out.chip.block(delays.id);
  const hw::Register& index = out.chip.registers["GRBM_GFX_INDEX"];
  const uint32_t address = out.chip.registers[text("RLC_SPM_", delays.name, "_PERFMON_SAMPLE_DELAY")].address;
  if (block.scope == hw::Scope::kXcc) {
    for (uint32_t instance = 0; instance < delays.cycles.size(); ++instance) {
      out.select(hw::grbm_index(index, {0, 0, instance}));
      out.write(address, delays.cycles[instance]);
    }
    return;
  }
  const uint32_t row = delays.cycles.size() / block.engines;
  for (uint32_t engine = 0; engine < block.engines; ++engine) {
    for (uint32_t instance = 0; instance < block.instances; ++instance) {
      out.select(hw::grbm_index(index, {.engine = engine, .instance = instance}));
      out.write(address, instance < row ? delays.cycles[engine * row + instance] : 0);
    }
  }
}

void set_delays(pm4::Writer& out, const Plan& plan, const hw::StreamTiming& timing) {
  out.write(out.chip.registers["RLC_SPM_PERFMON_SAMPLE_DELAY_MAX"].address, timing.longest_delay);
  for (const hw::BlockDelays& delays : timing.delays) {
    const auto block_of = [](const Channel& channel) { return channel.block->id; };
    if (std::ranges::count(plan.channels(), delays.id, block_of) != 0) set_block_delays(out, delays);
  }
  out.broadcast();
}

// A sequencer has a select for each event.
void select_in_sequencer(pm4::Writer& out, const Channel& channel) {
  const hw::Block& block = *channel.block;
  if (channel.lane == 0) {
    out.broadcast();
    for (const hw::RegisterWrite& write : block.after_select) out.write(write);
    if (out.chip.has(hw::kVmidEnables)) {
      out.write(out.chip.registers[hw::register_of(block, "", "_CTRL2")].address,
                out.chip.perfmon.counted_vmids.value);
    }
  }
  const uint32_t number = block.wiring == hw::Wiring::kPairedSelect ? channel.lane : channel.lane / 2;
  const hw::Register& select = out.chip.registers[hw::register_of(block, text(number), "_SELECT")];
  out.write(
      select.address,
      block.select_bits | select.encode({{"PERF_SEL", channel.id},
                                         {"SPM_MODE", channel.wide ? kClampAt32Bits : kClampAt16Bits}}));
}

// Any other block has a select for each pair of lanes: two to a counter, both laid out as the first.
hw::RegisterWrite select_of_pair(const hw::Chip& chip, const Channel& even, uint32_t odd_id) {
  const std::string name = hw::register_of(*even.block, text(even.lane / 4), "_SELECT", even.instance);
  // The fields' names differ from block to block.
  const std::span<const hw::Field> fields = chip.registers[name].fields;
  return {chip.registers[even.lane % 4 == 0 ? name : name + "1"].address,
          fields[0].put(even.id) | fields[1].put(odd_id) |
              fields[2].put(even.wide ? kClampAt32Bits : kClampAt16Bits)};
}

void select_events(pm4::Writer& out, std::span<const Channel> channels) {
  std::map<uint32_t, uint32_t> broadcast_values;  // by address
  for (size_t i = 0; i < channels.size(); ++i) {
    const Channel& channel = channels[i];
    if (channel.block->has(hw::kSequencer)) {
      select_in_sequencer(out, channel);
      continue;
    }
    // Each instance's lanes start at 0, so an odd one follows its pair.
    const bool has_odd = i + 1 < channels.size() && channels[i + 1].lane % 2 != 0;
    const hw::RegisterWrite select = select_of_pair(out.chip, channel, has_odd ? channels[++i].id : 0);
    if (channel.block->scope != hw::Scope::kWgp) {
      out.select(hw::grbm_index(out.chip.registers["GRBM_GFX_INDEX"], {.instance = channel.instance}));
      out.write(select);
    } else if (broadcast_values.emplace(select.address, select.value).second) {
      out.broadcast();
      out.write(select);
    } else if (broadcast_values[select.address] != select.value) {
      // No index reaches one instance of every WGP.
      for (const hw::Place& place : channel.block->places) {
        if (place.value_mask == 0) continue;
        out.select(place.index + channel.instance);
        out.write(select);
      }
    }
  }
  out.broadcast();
}

void set_segment_sizes(pm4::Writer& out, const Descriptor& layout) {
  const hw::Register& sizes = out.chip.registers["RLC_SPM_PERFMON_SEGMENT_SIZE"];
  const uint32_t total = layout.sample_words() / kWordsPerLine;
  // gfx9 gives its fourth engine what the total leaves.
  out.write(sizes.address, sizes.encode_known({{"PERFMON_SEGMENT_SIZE", total},
                                               {"GLOBAL_NUM_LINE", layout.global_lines},
                                               {"SE0_NUM_LINE", layout.engine_lines},
                                               {"SE1_NUM_LINE", layout.engine_lines},
                                               {"SE2_NUM_LINE", layout.engine_lines},
                                               {"TOTAL_NUM_SEGMENT", total},
                                               {"GLOBAL_NUM_SEGMENT", layout.global_lines},
                                               {"SE_NUM_SEGMENT", layout.engine_lines}}));
}

void rewind_mux(pm4::Writer& out, const char* ram) {
  out.write(out.chip.registers[text("RLC_SPM_", ram, "_MUXSEL_ADDR")].address, 0);
}

void load_mux(pm4::Writer& out, const char* ram, std::span<const uint16_t> words) {
  std::vector<uint32_t> pairs;
  for (size_t i = 0; i < words.size(); i += 2) pairs.push_back(words[i] | uint32_t{words[i + 1]} << 16);
  pairs.push_back(UINT32_MAX);  // ends the RAM
  rewind_mux(out, ram);
  out.write_through_port(out.chip.registers[text("RLC_SPM_", ram, "_MUXSEL_DATA")].address, pairs);
}

}  // namespace

void write_start(pm4::Writer& out, const Plan& plan) {
  const hw::Chip& chip = plan.chip;
  out.write(chip.perfmon.ungate_clock);
  out.broadcast();
  out.wait_idle();
  enter(out, kStreamStopped);
  out.wait_idle();

  set_interval(out, plan.design, plan.interval);
  if (const hw::StreamTiming* timing = chip.target.variant.stream_timing) set_delays(out, plan, *timing);
  select_events(out, plan.channels());
  set_segment_sizes(out, plan.descriptor());
  load_mux(out, "GLOBAL", plan.global_mux());
  load_mux(out, "SE", plan.engine_mux());
  rewind_mux(out, "GLOBAL");
  rewind_mux(out, "SE");

  out.wait_idle();
  out.write(chip.perfmon.enable_queue);
  enter(out, kStreaming);
  out.wait_idle();
}

void write_stop(pm4::Writer& out, const Plan& plan) {
  if (plan.design.forces_last_sample) set_interval(out, plan.design, {plan.design.least_interval});
  out.broadcast();
  out.wait_idle();
  enter(out, kStreamStopped);
  out.write(plan.chip.perfmon.gate_clock);
}

}  // namespace aqlprof::stream
