#include "simulator/gpu/stream_lanes.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace aqlprof::sim::gpu {
namespace {

// clang-format off
constexpr StreamLanes::Wire kGfx9Wires[] = {
    {true, 1, "CPC", "CPC"}, {true, 2, "CPF", "CPF"}, {true, 4, "TCC", "TCC"}, {true, 5, "TCA", "TCA"},
    {false, 5, "TA", "TA"}, {false, 6, "TD", "TD"}, {false, 7, "TCP", "TCP"}, {false, 8, "SPI", "SPI"},
    {false, 9, "SQ", "SQG"},
};
// From PAL's gfx12PerfCtrInfo.h.
constexpr StreamLanes::Wire kGfx12Wires[] = {
    {true, 0, "CPG"}, {true, 1, "CPC"}, {true, 2, "CPF"}, {true, 4, "GCR"}, {true, 7, "GL2A"}, {true, 8, "GL2C"},
    {true, 9, "SDMA"}, {true, 11, "GCEA"}, {true, 12, "CHA"}, {true, 13, "CHC"}, {true, 16, "GC_VML2_SPM"},
    {false, 5, "TA"}, {false, 6, "TD"}, {false, 7, "TCP"}, {false, 8, "SPI"}, {false, 9, "SQG"},
    {false, 10, "GL1A"}, {false, 12, "GL1C"}, {false, 17, "SQ"}, {false, 19, "GCEA_SE"},
};
// clang-format on

struct MuxFields {
  Bits lane, block, instance, array;
};
constexpr MuxFields kGfx9Mux{{0x003F}, {0x07C0}, {0xF800}, {}};
constexpr MuxFields kGfx12Mux{{0x001F}, {0xF800}, {0x03E0}, {0x0400}};

constexpr Bits kStreamMode{0xF00000};  // of a select, under several names
enum StreamMode { kNotStreamed = 0, kNarrow = 1, kWide = 3 };
constexpr int kOddEventShift = 10;
constexpr uint32_t kMostSelects = 16;

std::string select_name(const Block& block, uint32_t number) {
  return fmt::format("{}{}_SELECT", block.registers, number);
}

std::string delay_name(const StreamLanes::Wire& wire) {
  return fmt::format("RLC_SPM_{}_PERFMON_SAMPLE_DELAY", wire.delay);
}

auto destination_of(const Access& access) {
  const auto level = [](Selector selector) { return selector.all ? UINT32_MAX : selector.index; };
  return std::tuple(access.xcc, level(access.engine), level(access.array), level(access.instance));
}

}  // namespace

StreamLanes::StreamLanes(const Floorplan& plan, Bus& bus) : plan_(plan), registers_(bus.registers()) {
  wires_ = plan.generation() == Generation::kGfx9 ? std::span<const Wire>(kGfx9Wires) : kGfx12Wires;
  for (const Block& block : all_blocks()) {
    const auto wire = std::ranges::find(wires_, block.name, &Wire::block);
    if (wire == wires_.end() || !block.exists_on(plan.generation())) continue;
    for (uint32_t number = 0; number < kMostSelects; ++number) {
      listen(bus, select_name(block, number));
      listen(bus, select_name(block, number) + "1");
    }
    listen(bus, std::string(block.registers) + "_CTRL");
    if (wire->delay != nullptr) listen(bus, delay_name(*wire));
  }
}

void StreamLanes::listen(Bus& bus, const std::string& name) {
  if (registers_.find(name) == nullptr) return;
  bus.on_write(name, [&writes = writes_[name]](const Access& access, uint32_t value) {
    std::erase_if(writes,
                  [&](const Write& old) { return destination_of(old.access) == destination_of(access); });
    writes.push_back({access, value});
  });
}

std::optional<uint32_t> StreamLanes::value(const std::string& name, const Block& block,
                                           const Place& place) const {
  const std::vector<Write>& writes = writes_.at(name);
  const auto last = std::find_if(writes.rbegin(), writes.rend(),
                                 [&](const Write& write) { return write.access.reaches(block, place); });
  return last == writes.rend() ? std::nullopt : std::optional(last->value);
}

bool StreamLanes::is_enabled(const Block& block, const Place& place) const {
  const std::string control = std::string(block.registers) + "_CTRL";
  const Bits compute = registers_.field(control, "CS_EN");
  return compute.mask == 0 || compute.of(value(control, block, place).value_or(0)) != 0;
}

std::optional<Lane> StreamLanes::selected(const Block& block, const Place& place, uint32_t lane) const {
  // Most blocks have two selects for every four lanes. A sequencer has one for every two, and in a WGP a
  // second for the odd lane.
  const bool in_pairs = writes_.contains(select_name(block, 0) + "1");
  const bool has_odd_selects = !in_pairs && block.level == Level::kWgp;
  std::string name = select_name(block, in_pairs ? lane / 4 : has_odd_selects ? lane / 2 * 2 : lane / 2);
  if (!writes_.contains(in_pairs ? name + "1" : name))
    throw Fault(fmt::format("the mux RAM names lane {} of {}, which has none", lane, block.name));

  const Bits event = registers_.lowest_field(name);
  const bool odd = lane % 2 != 0;
  uint32_t select = value(name, block, place).value_or(0);
  if (has_odd_selects && odd && kStreamMode.of(select) != kWide)
    select = value(select_name(block, lane), block, place).value_or(0);
  const uint32_t mode = kStreamMode.of(select);
  if (mode == kNotStreamed) return std::nullopt;
  if (mode != kNarrow && mode != kWide)
    throw Fault(fmt::format("{} has stream mode {}, which is not modelled", name, mode));

  if (in_pairs && lane % 4 >= 2) select = value(name + "1", block, place).value_or(0);
  if (mode == kWide) return Lane{&block, place, event.of(select), odd ? Lane::kHighHalf : Lane::kLowHalf};
  if (odd && !in_pairs && !has_odd_selects) return std::nullopt;
  return Lane{&block, place, event.of(odd && in_pairs ? select >> kOddEventShift : select), Lane::kWhole};
}

std::optional<Lane> StreamLanes::find(uint16_t word, uint32_t xcc, std::optional<uint32_t> engine) const {
  const MuxFields& mux = plan_.generation() == Generation::kGfx9 ? kGfx9Mux : kGfx12Mux;
  const auto wire = std::ranges::find_if(
      wires_, [&](const Wire& w) { return w.global == !engine && w.id == mux.block.of(word); });
  if (wire == wires_.end()) {
    throw Fault(fmt::format("the {} mux RAM has {:#06x}, which names no block",
                            engine ? "engines'" : "global", word));
  }
  Place place{xcc, engine.value_or(0), mux.array.of(word), 0, mux.instance.of(word)};
  const Block& block = *find_block(plan_.generation(), wire->block, place.instance);
  if (block.level == Level::kWgp)
    place = {xcc, place.engine, place.array, place.instance / 2, place.instance % 2};
  const uint32_t arrays = block.level >= Level::kArray ? plan_.silicon().arrays_per_engine : 1;
  if (place.array >= arrays || !plan_.has(block, place)) return std::nullopt;
  if (wire->delay != nullptr && !value(delay_name(*wire), block, place)) {
    throw Fault(
        fmt::format("{} is streamed, but {} was never written for it", block.name, delay_name(*wire)));
  }
  const std::optional<Lane> lane = selected(block, place, mux.lane.of(word));
  return is_enabled(block, place) ? lane : std::nullopt;
}

}  // namespace aqlprof::sim::gpu
