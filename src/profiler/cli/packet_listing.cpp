#include "profiler/cli/packet_listing.h"

#include <fmt/core.h>

#include "library/pm4/disassemble.h"
#include "library/pmc/packets.h"
#include "library/trace/packets.h"

namespace aqlprof::cli {
namespace {

constexpr uint64_t kResultsAddress = 0x1'0000'0000;
// Further apart than the largest trace buffer is long.
constexpr uint64_t kTraceBufferSpacing = 0x100'0000'0000;

std::string end_packet(pm4::Writer& out, std::string_view name) {
  return "\n" + pm4::disassemble(name, out.words(out.end_stream()), out.chip.registers);
}

}  // namespace

std::string list_counter_packets(const hw::Chip& chip, std::span<const metrics::Event> events) {
  std::vector<pmc::Event> request;
  request.reserve(events.size());
  for (const metrics::Event& event : events) {
    request.push_back({event.instance, event.id, static_cast<uint32_t>(event.accumulation), event.block});
  }
  const pmc::Plan plan(chip, request);
  std::string listing = fmt::format("results: {} samples ({} bytes) at {:#x}\n", plan.samples(),
                                    plan.result_bytes(), kResultsAddress);
  pm4::Writer out(chip, pmc::expected_dwords(plan));
  pmc::write_start(out, plan, pmc::Overlap::kExclusive);
  listing += end_packet(out, "start");
  pmc::write_read(out, plan, kResultsAddress);
  listing += end_packet(out, "read");
  pmc::write_stop(out, plan);
  return listing + end_packet(out, "stop");
}

std::string list_trace_packets(const hw::Chip& chip, std::span<const trace::Parameter> parameters) {
  const trace::Plan plan(chip, trace::read_settings(chip, trace::Api::kAqlprofile, parameters));
  plan.require_an_engine();
  trace::Buffers buffers{.records = kResultsAddress};
  std::string listing =
      fmt::format("status records: {} bytes at {:#x}\n", plan.record_bytes(), buffers.records);
  for (uint32_t i = 0; i < plan.settings().buffer_count; ++i) {
    buffers.data.push_back((i + 1) * kTraceBufferSpacing);
    listing +=
        fmt::format("buffer {}: {} bytes at {:#x}\n", i, plan.settings().buffer_bytes, buffers.data[i]);
  }
  pm4::Writer out(chip);
  trace::write_start(out, plan, buffers);
  listing += end_packet(out, "start");
  if (plan.swaps_buffers()) {
    trace::write_query(out, plan, buffers, plan.engines().front());
    listing += end_packet(out, "query");
    for (uint32_t swap = 0; swap < plan.swap_cycle(); ++swap) {
      trace::write_swap(out, plan, buffers, plan.engines().front(), swap);
      listing += end_packet(out, fmt::format("swap {}", swap));
    }
  }
  trace::write_stop(out, plan, buffers);
  return listing + end_packet(out, "stop");
}

}  // namespace aqlprof::cli
