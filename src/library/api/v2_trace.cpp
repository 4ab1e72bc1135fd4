// aqlprofile_*: thread trace.
#include <cstddef>
#include <mutex>
#include <utility>

#include "library/api/agents.h"
#include "library/api/common.h"
#include "library/api/debug_trace.h"
#include "library/api/handles.h"
#include "library/api/memory.h"
#include "library/pm4/aql.h"
#include "library/trace/markers.h"
#include "library/trace/packets.h"

namespace aqlprof::api {
namespace {

struct Trace : Resource {
  static constexpr Kind kKind = Kind::kTrace;
  Trace(trace::Plan plan, const Allocator& memory) : Resource{kKind}, plan(std::move(plan)), memory(memory) {}

  std::span<trace::StatusRecord> records() const {
    return {static_cast<trace::StatusRecord*>(record_memory.get()), plan.chip().topology.engines};
  }

  const trace::Plan plan;
  const Allocator memory;
  Allocation record_memory, commands;
  std::vector<Allocation> data_memory;
  trace::Buffers buffers;

  pm4::Stream query;
  std::vector<pm4::Stream> swap_streams;
  std::mutex swap_lock;
  uint64_t swaps = 0, read_offset = 0;
};

struct Marker : Resource {
  Allocation commands;
};

void allocate_buffers(Trace& trace) {
  const trace::Plan& plan = trace.plan;
  trace.record_memory = trace.memory.allocate(plan.record_bytes(), AQLPROFILE_MEMORY_HINT_HOST);
  trace.buffers.records = address_of(trace.record_memory.get());
  std::ranges::fill(trace.records(), trace::StatusRecord{});
  while (trace.data_memory.size() < plan.settings().buffer_count) {
    trace.data_memory.push_back(trace.memory.allocate(
        plan.settings().buffer_bytes, AQLPROFILE_MEMORY_HINT_DEVICE_NONCOHERENT, Users::kGpu));
    trace.buffers.data.push_back(plan.data_address(address_of(trace.data_memory.back().get())));
  }
}

void write_swap_streams(pm4::Writer& out, Trace& trace) {
  const trace::Engine& engine = trace.plan.engines().front();
  trace::write_query(out, trace.plan, trace.buffers, engine);
  trace.query = finish(out, "trace query");
  for (uint32_t swap = 0; swap < trace.plan.swap_cycle(); ++swap) {
    trace::write_swap(out, trace.plan, trace.buffers, engine, swap);
    trace.swap_streams.push_back(finish(out, "trace swap"));
  }
}

const trace::Engine& swapped_engine(const Trace& trace, int number) {
  if (!trace.plan.swaps_buffers()) {
    throw std::invalid_argument(
        text(trace.plan.chip().name, ": this trace has one buffer; set NUM_BUFFERS above 1"));
  }
  return trace.plan.selected_engine(number);
}

// The host cannot read the trace where it lies.
hsa_status_t visit_copy(const Trace& trace, const trace::Chunk& chunk, aqlprofile_att_data_callback_t visit,
                        void* user) {
  const uint64_t prefix = trace::prefix(trace.plan, *chunk.engine);
  const auto copy = std::make_unique_for_overwrite<uint64_t[]>(1 + chunk.bytes / sizeof(uint64_t));
  copy[0] = prefix;
  if (chunk.bytes != 0) trace.memory.copy(&copy[1], reinterpret_cast<void*>(chunk.address), chunk.bytes);
  const size_t prefix_words = prefix == 0 ? 0 : 1;
  return visit(chunk.engine->number, copy.get() + 1 - prefix_words,
               chunk.bytes + prefix_words * sizeof prefix, user);
}

hsa_status_t copy_on_host(void* to, const void* from, size_t bytes, void* /*user*/) {
  std::memcpy(to, from, bytes);
  return HSA_STATUS_SUCCESS;
}

}  // namespace

extern "C" {

hsa_status_t aqlprofile_att_create_packets(aqlprofile_handle_t* created,
                                           aqlprofile_att_control_aql_packets_t* packets,
                                           aqlprofile_att_profile_t request,
                                           aqlprofile_memory_alloc_callback_t allocate,
                                           aqlprofile_memory_dealloc_callback_t release,
                                           aqlprofile_memory_copy_t copy, void* user) {
  return create(created, [&] {
    required(packets, "the place for the packets");
    const Allocator memory(allocate, release, copy, user);
    const hw::Chip& chip = chip_of(request.agent);
    const auto parameters = trace_parameters(request.parameters, request.parameter_count);
    auto trace = std::make_shared<Trace>(
        trace::Plan(chip, trace::read_settings(chip, trace::Api::kAqlprofile, parameters)), memory);
    allocate_buffers(*trace);

    pm4::Writer out(chip);
    trace::write_start(out, trace->plan, trace->buffers);
    const pm4::Stream start = finish(out, "trace start");
    trace::write_stop(out, trace->plan, trace->buffers);
    const pm4::Stream stop = finish(out, "trace stop");
    if (trace->plan.swaps_buffers()) write_swap_streams(out, *trace);
    trace->commands = memory.upload(out);

    pm4::fill_aql(&packets->start_packet, chip, address_of(trace->commands.get()), start);
    pm4::fill_aql(&packets->stop_packet, chip, address_of(trace->commands.get()), stop);
    return trace;
  });
}

hsa_status_t aqlprofile_att_iterate_data(aqlprofile_handle_t packets, aqlprofile_att_data_callback_t visit,
                                         void* user) {
  return guard([&] {
    required(visit, "the callback");
    const auto trace = find<Trace>(packets);
    std::unique_lock hold(trace->swap_lock);
    const uint64_t swaps = std::exchange(trace->swaps, 0);
    hold.unlock();
    const trace::Capture capture = trace::read_capture(trace->plan, trace->buffers, trace->records(), swaps);
    for (const trace::Chunk& chunk : capture.chunks) {
      const hsa_status_t status =
          trace->plan.swaps_buffers()
              ? visit(chunk.engine->number, reinterpret_cast<void*>(chunk.address), chunk.bytes, user)
              : visit_copy(*trace, chunk, visit, user);
      if (!goes_on(status)) break;
    }
    throw_fault(capture);
  });
}

void aqlprofile_att_delete_packets(aqlprofile_handle_t packets) { aqlprofile_pmc_delete_packets(packets); }

hsa_status_t aqlprofile_att_codeobj_marker(Packet* marker, aqlprofile_handle_t* created,
                                           aqlprofile_att_codeobj_data_t object,
                                           aqlprofile_memory_alloc_callback_t allocate,
                                           aqlprofile_memory_dealloc_callback_t release, void* user) {
  return create(created, [&] {
    required(marker, "the place for the packet");
    const Allocator memory(allocate, release, copy_on_host, user);
    pm4::Writer out(chip_of(object.agent));
    trace::write_code_object(
        out, {object.id, object.addr, object.size, object.isUnload != 0, object.fromStart != 0});
    const pm4::Stream stream = finish(out, "code object marker");
    auto owner = std::make_shared<Marker>(
        Marker{{Resource::Kind::kMarker}, memory.upload(out, AQLPROFILE_MEMORY_HINT_NONE)});
    pm4::fill_aql(marker, out.chip, address_of(owner->commands.get()), stream);
    return owner;
  });
}

hsa_status_t aqlprofile_att_get_buffer_packets(uint64_t* prefix, Packet* query, Packet** swaps,
                                               uint64_t* swap_count, aqlprofile_handle_t packets, int engine,
                                               int /*flags*/) {
  return guard([&] {
    const auto trace = find<Trace>(packets);
    const trace::Engine& traced = swapped_engine(*trace, engine);
    const size_t needed = trace->swap_streams.size();
    if (const uint64_t room = std::exchange(*required(swap_count, "the number of swap packets"), needed);
        room < needed) {
      throw Failure(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
                    text("the trace has ", needed, " swap packets, and there is room for ", room));
    }
    const auto fill = [&](Packet* packet, pm4::Stream stream, const char* name) {
      pm4::fill_aql(required(packet, name), trace->plan.chip(), address_of(trace->commands.get()), stream);
    };
    *required(prefix, "the place for the prefix") = trace::prefix(trace->plan, traced);
    fill(query, trace->query, "the place for the query packet");
    required(swaps, "the list of swap packets");
    for (size_t i = 0; i < needed; ++i) fill(swaps[i], trace->swap_streams[i], "the place for a swap packet");
  });
}

hsa_status_t aqlprofile_att_update_buffer_status(aqlprofile_att_buffer_status_t* status,
                                                 aqlprofile_handle_t packets, int engine, int /*flags*/) {
  return guard([&] {
    required(status, "the place for the status");
    const auto trace = find<Trace>(packets);
    const trace::Engine& traced = swapped_engine(*trace, engine);
    const std::lock_guard hold(trace->swap_lock);
    trace::StatusRecord& record = trace->records()[traced.number];
    const trace::Poll poll = trace::read_poll(trace->plan, record);

    // Callers built with an earlier header have no room for more.
    constexpr size_t kCommonBytes = offsetof(aqlprofile_att_buffer_status_t, read_offset);
    aqlprofile_att_buffer_status_t answer{._size = kCommonBytes, .num_swaps = trace->swaps};
    if (poll.full) {
      const auto& ring = trace->buffers.data;
      answer.data = reinterpret_cast<void*>(ring[trace->swaps % ring.size()]);
      answer.read_size = traced.bytes;
      answer.needs_swap = true;
      answer.is_too_late = poll.lost_data;
      trace->read_offset = trace->swaps++ == 0 ? 0 : poll.read_offset;
      // Only a new query may report another swap.
      record.polled_status = 0;
    }
    std::memcpy(status, &answer, kCommonBytes);
  });
}

hsa_status_t aqlprofile_att_get_read_offset(uint64_t* read_offset, aqlprofile_handle_t packets, int engine) {
  return guard([&] {
    const auto trace = find<Trace>(packets);
    swapped_engine(*trace, engine);
    const std::lock_guard hold(trace->swap_lock);
    *required(read_offset, "the place for the offset") = trace->read_offset;
  });
}

}  // extern "C"
}  // namespace aqlprof::api
