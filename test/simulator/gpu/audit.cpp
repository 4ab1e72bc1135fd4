#include "simulator/gpu/audit.h"

#include <fmt/format.h>
#include <fmt/ostream.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "simulator/gpu/pattern.h"

namespace aqlprof::sim::gpu {
namespace {

auto ordered(const Place& place) {
  return std::tuple(place.xcc, place.engine, place.array, place.wgp, place.instance);
}

hsa_status_t note_coordinate(int, int, int extent, int coordinate, const char* name, void* place) {
  const std::map<std::string, uint32_t Place::*> members = {{"XCD", &Place::xcc},
                                                            {"SE", &Place::engine},
                                                            {"SA", &Place::array},
                                                            {"WGP", &Place::wgp},
                                                            {"INSTANCE", &Place::instance}};
  // A coordinate outside its extent becomes a place that no chip has.
  static_cast<Place*>(place)->*members.at(name) = coordinate < extent ? coordinate : 999;
  return HSA_STATUS_SUCCESS;
}

// The library keeps two of AMD's sequences that start no counter: that of GUS, and on gfx11 that of GCR
// unless another block has it write CP_PERFMON_CNTL.
bool is_never_started(Generation generation, const Request& request, const std::vector<Request>& all) {
  const auto starts_nothing = [](const Request& one) {
    return one.block.name == "GUS" || one.block.name == "GCR";
  };
  return request.block.name == "GUS" ||
         (generation == Generation::kGfx11 && std::ranges::all_of(all, starts_nothing));
}

}  // namespace

aqlprofile_pmc_event_t Request::as_event() const {
  return {instance, event, {accumulation}, static_cast<hsa_ven_amd_aqlprofile_block_name_t>(block.id)};
}

std::ostream& operator<<(std::ostream& out, const Request& request) {
  return out << fmt::format("{}[{}]:{}{}", request.block.name, request.instance, request.event,
                            std::string(request.accumulation, '+'));
}

Audit::Audit(const Silicon& silicon) : rig_(silicon), agent_(register_chip(silicon)) {
  std::set<std::string> names = {"SQ_CS"};
  for (const Block& block : all_blocks()) names.emplace(block.name);
  for (const std::string& name : names) {
    hsa_ven_amd_aqlprofile_id_query_t query{name.c_str()};
    aqlprofile_pmc_profile_t profile{agent_};
    if (aqlprofile_get_pmc_info(&profile, AQLPROFILE_INFO_BLOCK_ID, &query) != HSA_STATUS_SUCCESS) continue;
    Offer& offer = offers_.emplace_back(Offer{name, query.id, query.instance_count});
    const aqlprofile_pmc_event_t event = Request{offer}.as_event();
    profile = {agent_, &event, 1};
    require(aqlprofile_get_pmc_info(&profile, AQLPROFILE_INFO_BLOCK_COUNTERS, &offer.counters));
  }
}

const Offer& Audit::offer(const std::string& name) const {
  return *std::ranges::find(offers_, name, &Offer::name);
}

bool Audit::validates(const Request& request) const {
  const aqlprofile_pmc_event_t event = request.as_event();
  bool valid = false;
  return aqlprofile_validate_pmc_event(agent_, &event, &valid) == HSA_STATUS_SUCCESS && valid;
}

bool Audit::accumulates(const Offer& block, uint32_t event) const {
  const Block* model = find_block(rig_.plan.generation(), block.name);
  return model != nullptr && accumulation_factor(rig_.plan.target(), *model, event) != 0;
}

// The packets carry no barrier bit and no fence, so only their own waits and flushes make this work.
void Audit::profile(const aqlprofile_pmc_aql_packets_t& packets, const std::vector<Request>& requests,
                    uint32_t waves) {
  Device& device = rig_.device;
  // As in AMD's library, these blocks are read before the wait for idle, and so need a barrier.
  const bool barrier = std::ranges::any_of(requests, [](const Request& request) {
    return std::set<std::string>{"ATC", "RPB", "GC_UTCL2", "GC_VML2"}.contains(request.block.name);
  });
  // A first round leaves counts behind. Each has a queue of its own, so a missing stop is a fault.
  for (const uint32_t launched : {waves + 77, waves}) {
    const DispatchId before = rig_.begin(1000, ++queue_);
    device.run_packet(queue_, &packets.start_packet);
    (void)device.end_dispatch(before);
    const DispatchId profiled = rig_.begin(launched, queue_);
    if (barrier) (void)device.end_dispatch(profiled);
    device.run_packet(queue_, &packets.read_packet);
    device.run_packet(queue_, &packets.stop_packet);
    (void)device.end_dispatch(profiled);
  }
}

Verdict Audit::through_v2(const std::vector<Request>& requests, uint32_t waves) {
  std::vector<aqlprofile_pmc_event_t> events;
  events.reserve(requests.size());
  for (const Request& request : requests) events.push_back(request.as_event());
  const size_t allocations = rig_.allocations();
  aqlprofile_handle_t handle{};
  aqlprofile_pmc_aql_packets_t packets{};
  if (aqlprofile_pmc_create_packets(&handle, &packets,
                                    {agent_, events.data(), static_cast<uint32_t>(events.size())},
                                    rig_allocate, rig_release, rig_copy, &rig_) != HSA_STATUS_SUCCESS) {
    return {true, last_error(), rig_.allocations() == allocations ? "" : "the refusal leaks memory\n"};
  }
  profile(packets, requests, waves);

  std::vector<Sample> samples;
  std::function keep = [&](aqlprofile_pmc_event_t event, uint64_t id, uint64_t value) {
    const auto asked = std::ranges::find_if(events, [&](const aqlprofile_pmc_event_t& other) {
      return other.block_name == event.block_name && other.block_index == event.block_index &&
             other.event_id == event.event_id && other.flags.raw == event.flags.raw;
    });
    Sample& sample = samples.emplace_back(Sample{static_cast<size_t>(asked - events.begin()), {}, value});
    return aqlprofile_iterate_event_coord(agent_, event, id, note_coordinate, &sample.place);
  };
  require(aqlprofile_pmc_iterate_data(
      handle,
      [](aqlprofile_pmc_event_t event, uint64_t id, uint64_t value, void* user) {
        return (*static_cast<decltype(keep)*>(user))(event, id, value);
      },
      &keep));
  aqlprofile_pmc_delete_packets(handle);
  return {.mistakes = compare(requests, samples, waves) +
                      (rig_.allocations() == allocations ? "" : "deleting the packets leaks memory\n")};
}

Verdict Audit::through_v1(const std::vector<Request>& requests, uint32_t waves) {
  const hsa_agent_t agent = hsa_agent_for(rig_.plan.silicon());
  std::vector<hsa_ven_amd_aqlprofile_event_t> events;
  events.reserve(requests.size());
  for (const Request& request : requests) {
    events.push_back({request.as_event().block_name, request.instance, request.event});
  }
  hsa_ven_amd_aqlprofile_profile_t request{agent, HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_PMC, events.data(),
                                           static_cast<uint32_t>(events.size())};
  if (hsa_ven_amd_aqlprofile_start(&request, nullptr) != HSA_STATUS_SUCCESS) return {true, last_error()};
  request.command_buffer.ptr = rig_.allocate(request.command_buffer.size);
  request.output_buffer.ptr = rig_.allocate(request.output_buffer.size);
  aqlprofile_pmc_aql_packets_t packets{};
  require(hsa_ven_amd_aqlprofile_start(&request, &packets.start_packet));
  require(hsa_ven_amd_aqlprofile_stop(&request, &packets.stop_packet));
  require(hsa_ven_amd_aqlprofile_read(&request, &packets.read_packet));
  profile(packets, requests, waves);

  // A sample's id is the same on every XCC, and they come XCC by XCC.
  std::vector<Sample> samples;
  std::map<std::pair<size_t, uint32_t>, uint32_t> times_seen;
  std::function keep = [&](const hsa_ven_amd_aqlprofile_info_data_t& data) {
    const hsa_ven_amd_aqlprofile_event_t& event = data.pmc_data.event;
    const auto asked = std::ranges::find_if(events, [&](const hsa_ven_amd_aqlprofile_event_t& other) {
      return other.block_name == event.block_name && other.block_index == event.block_index &&
             other.counter_id == event.counter_id;
    });
    Sample sample{static_cast<size_t>(asked - events.begin()), {}, data.pmc_data.result};
    const hsa_status_t status = hsa_ven_amd_aqlprofile_iterate_event_coord(agent, event, data.sample_id,
                                                                           note_coordinate, &sample.place);
    sample.place.xcc = times_seen[{sample.request, data.sample_id}]++;
    samples.push_back(sample);
    return status;
  };
  require(hsa_ven_amd_aqlprofile_iterate_data(
      &request,
      [](hsa_ven_amd_aqlprofile_info_type_t, hsa_ven_amd_aqlprofile_info_data_t* data, void* user) {
        return (*static_cast<decltype(keep)*>(user))(*data);
      },
      &keep));
  return {.mistakes = compare(requests, samples, waves)};
}

// Every place where a chip of this shape could have the block.
std::vector<Place> Audit::places(const Request& request) const {
  const Silicon& silicon = rig_.plan.silicon();
  const Level level = find_block(rig_.plan.generation(), request.block.name)->level;
  const auto from = [&](Level least, uint32_t count) { return level >= least ? count : 1; };
  std::vector<Place> all;
  for (uint32_t xcc = 0; xcc < from(Level::kXcc, silicon.xccs); ++xcc) {
    for (uint32_t engine = 0; engine < from(Level::kEngine, silicon.engines_per_xcc); ++engine) {
      for (uint32_t array = 0; array < from(Level::kArray, silicon.arrays_per_engine); ++array) {
        for (uint32_t wgp = 0; wgp < from(Level::kWgp, 8); ++wgp) {
          all.push_back({xcc, engine, array, wgp, request.instance});
        }
      }
    }
  }
  return all;
}

uint64_t Audit::expected(const Request& request, Place place, uint32_t waves) const {
  const Floorplan& plan = rig_.plan;
  const Block& block = *find_block(plan.generation(), request.block.name, request.instance);
  if (!plan.has(block, place)) return 0;
  uint64_t value = Pattern(plan, waves).count(block, request.event, place, {});
  if (request.accumulation != AQLPROFILE_ACCUMULATION_NONE) {
    const bool every_cycle = request.accumulation == AQLPROFILE_ACCUMULATION_HI_RES;
    value *= accumulation_factor(plan.target(), block, every_cycle ? plan.target().accum_prev_hires : 1);
  }
  return block.id == kSqBlock && block.level == Level::kWgp ? value & UINT32_MAX : value;
}

std::string Audit::compare(const std::vector<Request>& requests, const std::vector<Sample>& samples,
                           uint32_t waves) const {
  using Key = std::pair<size_t, decltype(ordered({}))>;
  std::map<Key, uint64_t> due;
  for (size_t i = 0; i < requests.size(); ++i) {
    if (find_block(rig_.plan.generation(), requests[i].block.name) == nullptr) {
      return "the simulator has no block " + requests[i].block.name + "\n";
    }
    const bool counts = !is_never_started(rig_.plan.generation(), requests[i], requests);
    for (const Place& place : places(requests[i])) {
      due[{i, ordered(place)}] = counts ? expected(requests[i], place, waves) : 0;
    }
  }

  std::vector<std::string> mistakes;
  const auto report = [&](const Key& key, const std::string& what) {
    const auto [xcc, engine, array, wgp, instance] = key.second;
    mistakes.push_back(fmt::format("{} at XCC {}, engine {}, array {}, WGP {}, instance {} {}\n",
                                   fmt::streamed(requests.at(key.first)), xcc, engine, array, wgp, instance,
                                   what));
  };
  for (const Sample& sample : samples) {
    const Key key{sample.request, ordered(sample.place)};
    const auto entry = due.extract(key);
    if (entry.empty()) {
      report(key, "is reported twice, or at no such place");
    } else if (entry.mapped() != sample.value) {
      report(key, fmt::format("is {:#x}, not {:#x}", sample.value, entry.mapped()));
    }
  }
  // Where nothing is counted, a sample may be left out.
  for (const auto& [key, value] : due) {
    if (value != 0) report(key, "is not reported");
  }
  mistakes.resize(std::min<size_t>(mistakes.size(), 4));
  return fmt::format("{}", fmt::join(mistakes, ""));
}

}  // namespace aqlprof::sim::gpu
