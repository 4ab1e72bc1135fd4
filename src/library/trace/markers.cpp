#include "library/trace/markers.h"

#include <algorithm>

namespace aqlprof::trace {
namespace {

enum MarkerKind : uint32_t { kCodeObject = 4, kRealTime = 5, kAgent = 6 };
enum CodeObjectPart : uint32_t { kTail, kSizeLow, kAddressLow, kAddressHigh, kSizeHigh, kIdLow, kIdHigh };
enum AgentFact : uint32_t { kClockKhz, kCounterInterval };

constexpr uint32_t kSignature = 0x434F5200;  // "\0ROC"
constexpr uint32_t kSignatureVersion = 0x80201;

constexpr hw::Field kMarkerType{"marker type", 0x00000F00};
constexpr hw::Field kMarkerData{"marker data", 0xFFFFF000};

uint32_t marker_header(MarkerKind kind, uint32_t type, uint32_t data = 0) {
  return kind | kMarkerType.put(type) | kMarkerData.put(std::min(data, kMarkerData.max()));
}

uint32_t marker_register(const pm4::Writer& out) {
  return out.chip.registers["SQ_THREAD_TRACE_USERDATA_2"].address;
}

}  // namespace

void write_marker(pm4::Writer& out, uint32_t type, uint32_t word) {
  out.broadcast();
  out.write(marker_register(out), marker_header(kCodeObject, type));
  out.write(marker_register(out), word);
}

void write_code_object(pm4::Writer& out, const CodeObject& object) {
  if (!object.unloaded) {
    write_marker(out, kAddressLow, pm4::low(object.address));
    write_marker(out, kAddressHigh, pm4::high(object.address));
    write_marker(out, kSizeLow, pm4::low(object.bytes));
    write_marker(out, kSizeHigh, pm4::high(object.bytes));
  }
  const bool id_fits_in_tail = object.id < 1 << 30;
  if (!id_fits_in_tail) {
    write_marker(out, kIdLow, pm4::low(object.id));
    write_marker(out, kIdHigh, pm4::high(object.id));
  }
  write_marker(out, kTail,
               uint32_t{object.unloaded} | uint32_t{object.loaded_before_start} << 1 |
                   (id_fits_in_tail ? pm4::low(object.id) << 2 : 0));
}

void write_signature(pm4::Writer& out, const Plan& plan) {
  const Settings& settings = plan.settings();
  const uint32_t address = marker_register(out);
  out.broadcast();
  out.write(address, kSignature);
  out.write(address, kSignatureVersion);
  if (settings.timestamps) out.write(address, marker_header(kAgent, kClockKhz, plan.chip().facts.clock_khz));
  if (!settings.counters.empty()) {
    // A round of samples visits the engine and each of its CUs, four counters at a time.
    const hw::Topology& topology = plan.chip().topology;
    const uint32_t cycles = (1 + topology.compute_units / topology.engines) *
                            ((settings.counters.size() + 3) / 4 * 4) *
                            (settings.counter_period.value_or(0) + 1);
    out.write(address, marker_header(kAgent, kCounterInterval, cycles));
  }
}

void write_clocks(pm4::Writer& out, const Plan& plan, const Buffers& buffers, size_t field) {
  const uint32_t address = plan["USERDATA_3"].address;
  for (uint32_t xcc = 0; xcc < plan.chip().topology.xccs; ++xcc) {
    if (std::ranges::none_of(plan.engines(), [&](const Engine& e) { return e.selected && e.xcc == xcc; }))
      continue;
    out.on_xcc(xcc, [&] {
      // A register takes 32 bits, so the whole clock goes by way of memory. The last word shows the delay.
      const uint64_t clock = buffers.record(xcc) + field;
      out.broadcast();
      out.write(address, marker_header(kRealTime, 0));
      out.store_clock(clock);
      out.write_from_memory(address, clock);
      out.write_from_memory(address, clock + sizeof(uint32_t));
      out.write_from_clock(address);
    });
  }
}

uint64_t prefix(const Plan& plan, const Engine& engine) {
  constexpr uint32_t kLegacyVersion = 0x11;
  constexpr hw::Field kVersion{"prefix version", 0x0000E000};
  constexpr hw::Field kSimds{"prefix SIMDs", 0x000F0000};
  constexpr hw::Field kCu{"prefix CU", 0x01F00000};
  constexpr hw::Field kEngine{"prefix engine", 0xFC000000};
  const uint32_t version = plan.chip().target.variant.trace_prefix_version;
  if (version == 0) return 0;
  return pm4::join(kLegacyVersion | kVersion.put(version) | kSimds.mask | kCu.put(plan.settings().target_cu) |
                       kEngine.put(engine.number),
                   plan.swaps_buffers() ? 1 : 0);
}

}  // namespace aqlprof::trace
