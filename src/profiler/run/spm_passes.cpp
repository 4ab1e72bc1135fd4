#include "profiler/run/spm_passes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <optional>
#include <set>
#include <stdexcept>

#include "profiler/records/spm_profile.h"

namespace aqlprof::run {
namespace {

// The library knows what fits, so it is asked to build the packets.
std::optional<std::string> spm_refusal(const metrics::Catalogue& catalogue, const records::Streaming& pass) {
  const aqlprofile_spm_profile_t profile{
      .aql_agent = {catalogue.gpu().agent()},
      .alloc_cb =
          [](void** address, uint64_t bytes, aqlprofile_buffer_desc_flags_t, void*) {
            *address = std::malloc(bytes);
            return *address != nullptr ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
          },
      .dealloc_cb = [](void* address, void*) { std::free(address); },
      .memcpy_cb =
          [](void* to, const void* from, size_t bytes, void*) {
            std::memcpy(to, from, bytes);
            return HSA_STATUS_SUCCESS;
          }};
  aqlprofile_handle_t handle{};
  aqlprofile_spm_buffer_desc_t descriptor{};
  aqlprofile_spm_aql_packets_t packets{};
  if (records::create_spm_packets(pass, profile, handle, descriptor, packets) == HSA_STATUS_SUCCESS) {
    aqlprofile_spm_delete_packets(handle);
    return std::nullopt;
  }
  const char* reason = "";
  hsa_ven_amd_aqlprofile_error_string(&reason);
  return reason;
}

void require_basic(const metrics::Quantity& quantity, const metrics::Catalogue& catalogue) {
  if (quantity.formula.empty()) return;
  std::vector<std::string> inputs;
  for (const metrics::Counter& input : quantity.inputs) inputs.push_back(catalogue.name_of(input));
  throw std::runtime_error(fmt::format("{} is a metric, and only basic counters can be streamed{}{}",
                                       quantity.name, inputs.empty() ? "" : "; it is made of ",
                                       fmt::join(inputs, " ")));
}

}  // namespace

std::vector<records::Streaming> spm_passes(const SpmRequest& request, uint32_t gpu_number,
                                           const metrics::Catalogue& catalogue) {
  std::vector<std::string> names;
  for (const CounterRequest& counter : request.counters) {
    if (counter.gpu.value_or(gpu_number) != gpu_number) continue;
    std::ranges::move(catalogue.expand(counter.name), std::back_inserter(names));
  }
  std::vector<metrics::Quantity> quantities = catalogue.resolve_all(names);
  for (const metrics::Quantity& quantity : quantities) require_basic(quantity, catalogue);
  // NAME has all that NAME[3] has, and must stay in one pass.
  std::stable_partition(quantities.begin(), quantities.end(),
                        [](const auto& each) { return !each.inputs.at(0).instance; });

  std::vector<records::Streaming> passes;
  std::set<metrics::Event> placed;
  for (const metrics::Quantity& quantity : quantities) {
    const records::Streaming alone{catalogue.gpu().events(quantity.inputs.at(0)), request.interval,
                                   request.of_reference_clock};
    if (const auto reason = spm_refusal(catalogue, alone))
      throw std::runtime_error(quantity.name + ": " + *reason);
    if (placed.contains(alone.events.at(0))) continue;
    placed.insert(alone.events.begin(), alone.events.end());
    const auto joins = [&](records::Streaming& pass) {
      records::Streaming both = pass;
      both.events.insert(both.events.end(), alone.events.begin(), alone.events.end());
      if (spm_refusal(catalogue, both)) return false;
      pass = std::move(both);
      return true;
    };
    if (std::none_of(passes.begin(), passes.end(), joins)) passes.push_back(alone);
  }
  return passes;
}

}  // namespace aqlprof::run
