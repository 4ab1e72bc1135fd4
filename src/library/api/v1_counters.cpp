#include <algorithm>
#include <cstdlib>

#include "library/api/common.h"
#include "library/api/debug_trace.h"
#include "library/api/v1_profiles.h"
#include "library/pmc/packets.h"

namespace aqlprof::api::v1 {
namespace {

thread_local uint32_t visited_xcc;

// The parameter's presence counts, whatever its value.
bool is_concurrent(const Profile& profile) {
  return std::ranges::any_of(trace_parameters(profile.parameters, profile.parameter_count),
                             [](const trace::Parameter& given) { return given.name == trace::kConcurrent; });
}

bool stop_also_reads() {
  const char* read_api = std::getenv("AQLPROFILE_READ_API");
  return read_api != nullptr && std::atoi(read_api) == 0;
}

// Concurrent counters run on, so a kernel's share is the difference between two sets of samples.
struct SampleSets {
  uint64_t before, after;
};

// rocprofiler doubles the reported output size to hold both. Other callers find room in the command buffer.
SampleSets sample_sets(const Profile& profile, const pmc::Plan& plan) {
  const uint64_t output = address_of(profile.output_buffer.ptr);
  if (!is_concurrent(profile)) return {0, output};
  if (profile.output_buffer.size >= 2 * plan.result_bytes()) return {output, output + plan.result_bytes()};
  return {address_of(scratch_of(profile)), output};
}

}  // namespace

uint32_t xcc_being_visited() { return visited_xcc; }

bool build_counters(Profile& profile, const hw::Chip& chip) {
  const pmc::Plan plan(chip, events_of(profile));
  const SampleSets sets = sample_sets(profile, plan);
  const bool concurrent = is_concurrent(profile);
  pm4::Writer out(chip, pmc::expected_dwords(plan));
  Directory directory{};
  const auto add_read = [&](uint64_t results) {
    pmc::write_read(out, plan, results);
    directory.reads[directory.read_count++] = finish(out, "read");
  };

  pmc::write_start(out, plan, concurrent ? pmc::Overlap::kConcurrent : pmc::Overlap::kExclusive);
  directory.start = finish(out, "start");
  if (stop_also_reads()) {
    pmc::write_read(out, plan, sets.after);
  } else {
    if (concurrent) add_read(sets.before);
    add_read(sets.after);
  }
  pmc::write_stop(out, plan);
  directory.stop = finish(out, "stop");

  const size_t scratch_bytes = concurrent ? plan.result_bytes() : 0;
  if (!claim_buffers(profile, chip, command_bytes(scratch_bytes, out), plan.result_bytes())) return false;
  install(profile, directory, scratch_bytes, out);
  // If the first read is never sent, the totals since start are reported.
  if (sets.before != 0) std::memset(reinterpret_cast<void*>(sets.before), 0, plan.result_bytes());
  return true;
}

void visit_counters(const Profile& profile, const hw::Chip& chip,
                    hsa_ven_amd_aqlprofile_data_callback_t visit, void* user) {
  const pmc::Plan plan(chip, events_of(profile));
  if (plan.samples() == 0) return;
  required(profile.output_buffer.ptr, "the output buffer");
  if (profile.output_buffer.size < plan.result_bytes()) {
    throw std::invalid_argument(text(chip.name, ": the output buffer has ", profile.output_buffer.size,
                                     " bytes, and the samples take ", plan.result_bytes()));
  }
  const SampleSets sets = sample_sets(profile, plan);
  if (sets.before == address_of(scratch_of(profile))) directory_of(profile);
  const auto stored = [](uint64_t set, size_t position) {
    uint64_t value = 0;
    if (set != 0) std::memcpy(&value, reinterpret_cast<const uint64_t*>(set) + position, sizeof value);
    return value;
  };

  // A visitor may start a walk of its own.
  struct RestoreXcc {
    uint32_t outer = visited_xcc;
    ~RestoreXcc() { visited_xcc = outer; }
  } restore;
  const auto visit_places = [&](const pmc::Counter& counter) {
    const uint32_t event[] = {counter.event.block, counter.event.instance, counter.event.id};
    const size_t first = plan.position(counter) + visited_xcc * plan.xcc_samples();
    for (uint32_t id = 0; id < counter.block->place_count; ++id) {
      hsa_ven_amd_aqlprofile_info_data_t data{.sample_id = id};
      std::memcpy(&data.pmc_data.event, event, sizeof event);
      // Callers match samples by position, so a special event keeps its own, as zeros.
      const uint64_t mask = counter.role == pmc::Counter::kSpecial ? 0 : counter.block->places[id].value_mask;
      data.pmc_data.result = (stored(sets.after, first + id) - stored(sets.before, first + id)) & mask;
      if (!goes_on(visit(HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA, &data, user))) return false;
    }
    return true;
  };
  for (visited_xcc = 0; visited_xcc < chip.topology.xccs; ++visited_xcc) {
    if (!pmc::for_each_reported(plan, visited_xcc, /*hubs_apart=*/true, visit_places)) return;
  }
}

}  // namespace aqlprof::api::v1
