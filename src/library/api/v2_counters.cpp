// aqlprofile_*: counters.
#include <bit>

#include "library/api/agents.h"
#include "library/api/common.h"
#include "library/api/debug_trace.h"
#include "library/api/handles.h"
#include "library/api/memory.h"
#include "library/pm4/aql.h"
#include "library/pmc/packets.h"

namespace aqlprof::api {
namespace {

struct CounterSet : Resource {
  static constexpr Kind kKind = Kind::kCounters;
  explicit CounterSet(const pmc::Plan& plan) : Resource{kKind}, samples(plan) {}

  const pmc::SampleList samples;
  Allocation results, commands;
};

pmc::Event event_of(const aqlprofile_pmc_event_t& event) { return std::bit_cast<pmc::Event>(event); }

pmc::Plan plan_counters(const aqlprofile_pmc_profile_t& request) {
  const hw::Chip& chip = chip_of(request.agent);
  if (request.event_count == 0) throw std::runtime_error(text(chip.name, ": the profile has no events"));
  return {chip,
          {reinterpret_cast<const pmc::Event*>(required(request.events, "the list of events")),
           request.event_count}};
}

}  // namespace

extern "C" {

hsa_status_t aqlprofile_get_pmc_info(const aqlprofile_pmc_profile_t* profile,
                                     aqlprofile_pmc_info_type_t question, void* answer) {
  return guard([&] {
    if (profile == nullptr) throw std::runtime_error("the profile is null");
    required(answer, "the place for the answer");
    const hw::Chip& chip = chip_of(profile->agent);
    if (number(question) == AQLPROFILE_INFO_BLOCK_ID) {
      answer_block_query(chip, answer, &hw::Block::reported_instances);
    } else if (number(question) == AQLPROFILE_INFO_BLOCK_COUNTERS) {
      const pmc::Event event = event_of(*required(profile->events, "the list of events"));
      *static_cast<uint32_t*>(answer) = chip.block(event.block).counters;
    } else {
      throw std::invalid_argument(text("question ", number(question), " is not supported; 4 and 5 are"));
    }
  });
}

hsa_status_t aqlprofile_validate_pmc_event(aqlprofile_agent_handle_t agent,
                                           const aqlprofile_pmc_event_t* event, bool* valid) {
  return guard([&] {
    *required(valid, "the place for the answer") = false;
    pmc::validate(chip_of(agent), event_of(*required(event, "the event")));
    *valid = true;
  });
}

hsa_status_t aqlprofile_pmc_create_packets(aqlprofile_handle_t* created,
                                           aqlprofile_pmc_aql_packets_t* packets,
                                           aqlprofile_pmc_profile_t request,
                                           aqlprofile_memory_alloc_callback_t allocate,
                                           aqlprofile_memory_dealloc_callback_t release,
                                           aqlprofile_memory_copy_t copy, void* user) {
  return create(created, [&] {
    required(packets, "the place for the packets");
    const Allocator memory(allocate, release, copy, user);
    const pmc::Plan plan = plan_counters(request);
    auto set = std::make_shared<CounterSet>(plan);
    set->results = memory.allocate(plan.result_bytes(), AQLPROFILE_MEMORY_HINT_DEVICE_UNCACHED);
    // Nothing stores the upper half of a 32-bit counter, nor the sample of a fused-off unit.
    if (plan.chip().has(hw::kHasWgps)) std::memset(set->results.get(), 0, plan.result_bytes());

    pm4::Writer out(plan.chip(), pmc::expected_dwords(plan));
    pmc::write_start(out, plan, pmc::Overlap::kExclusive);
    const pm4::Stream start = finish(out, "start");
    pmc::write_read(out, plan, address_of(set->results.get()));
    const pm4::Stream read = finish(out, "read");
    pmc::write_stop(out, plan);
    const pm4::Stream stop = finish(out, "stop");
    set->commands = memory.upload(out);

    const uint64_t commands = address_of(set->commands.get());
    pm4::fill_aql(&packets->start_packet, plan.chip(), commands, start);
    pm4::fill_aql(&packets->read_packet, plan.chip(), commands, read);
    pm4::fill_aql(&packets->stop_packet, plan.chip(), commands, stop);
    return set;
  });
}

hsa_status_t aqlprofile_pmc_iterate_data(aqlprofile_handle_t packets, aqlprofile_pmc_data_callback_t visit,
                                         void* user) {
  return guard([&] {
    required(visit, "the callback");
    const auto set = find<CounterSet>(packets);
    const auto* results = static_cast<const uint64_t*>(set->results.get());
    set->samples.for_each(results, [=](const pmc::Event& event, uint64_t id, uint64_t value) {
      return goes_on(visit(std::bit_cast<aqlprofile_pmc_event_t>(event), id, value, user));
    });
  });
}

hsa_status_t aqlprofile_pmc_get_values(aqlprofile_handle_t packets, uint64_t* values, uint64_t* count) {
  return guard([&] {
    const auto set = find<CounterSet>(packets);
    if (wants_values(values, count, set->samples.size()))
      set->samples.copy_values(static_cast<const uint64_t*>(set->results.get()), values);
  });
}

void aqlprofile_pmc_delete_packets(aqlprofile_handle_t packets) {
  guard([&] { retire(packets); });
}

hsa_status_t aqlprofile_iterate_event_ids(aqlprofile_eventname_callback_t visit, void* user) {
  return guard([&] {
    required(visit, "the callback");
    visit_dimensions([&](int id, const char* name) { return visit(id, name, user); });
  });
}

hsa_status_t aqlprofile_iterate_event_coord(aqlprofile_agent_handle_t agent, aqlprofile_pmc_event_t counted,
                                            uint64_t sample_id, aqlprofile_coordinate_callback_t visit,
                                            void* user) {
  return guard([&] {
    const hw::Chip& chip = chip_of(agent);
    const hw::Block& block = pmc::validate(chip, event_of(counted));
    visit_coordinates({chip, block, pmc::origin_of(block, counted.block_index, sample_id)}, visit, user);
  });
}

}  // extern "C"
}  // namespace aqlprof::api
