// hsa_ven_amd_aqlprofile_*: the functions that ROCR puts in its extension table.
#include <algorithm>
#include <array>
#include <bit>

#include "library/api/agents.h"
#include "library/api/common.h"
#include "library/api/v1_profiles.h"
#include "library/trace/markers.h"

namespace aqlprof::api::v1 {
namespace {

using Datum = hsa_ven_amd_aqlprofile_info_data_t;

constexpr uint32_t kWaitIdleCommand = 8;  // profilers use it, though no header names it
// Callers ask before they have any events, and AMD's library gives them these.
constexpr uint32_t kLeastCommandBytes = 0x2000;
constexpr uint32_t kLeastResultBytes = 0x1800;

Kind kind_of(const Profile& profile) {
  const uint32_t type = number(profile.type);
  if (type == HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_PMC) return Kind::kCounters;
  if (type != HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_TRACE) {
    throw std::invalid_argument(text("profile type ", type, " is unknown; 0 is counters, and 1 a trace"));
  }
  if (profile.event_count == UINT32_MAX) {
    throw std::runtime_error("an event count of UINT32_MAX asks for PC sampling, which is unsupported");
  }
  return profile.event_count == 0 ? Kind::kTrace : Kind::kStream;
}

bool build(Profile& profile, const hw::Chip& chip) {
  constexpr std::array kBuilders{build_counters, build_trace, build_stream};
  return kBuilders[static_cast<size_t>(kind_of(profile))](profile, chip);
}

Profile with_needed_sizes(const Profile& profile, const hw::Chip& chip) {
  Profile sized = profile;
  sized.command_buffer = sized.output_buffer = {};
  build(sized, chip);
  return sized;
}

// AMD's ctrl test asks before it sets a trace's parameters, so the answer is for the longest commands.
uint32_t command_bytes_for_any_parameters(Profile profile, const hw::Chip& chip) {
  const auto longest = std::bit_cast<std::array<hsa_ven_amd_aqlprofile_parameter_t, 2>>(
      std::array<trace::Parameter, 2>{{{trace::kEngineMask, UINT32_MAX}, {trace::kCounter, 0}}});
  if (kind_of(profile) == Kind::kTrace && profile.parameter_count == 0) {
    profile.parameters = longest.data();
    profile.parameter_count = longest.size();
  }
  return with_needed_sizes(profile, chip).command_buffer.size;
}

hsa_status_t add_if_wanted(hsa_ven_amd_aqlprofile_info_type_t /*type*/, Datum* sample, void* wanted) {
  Datum& total = *static_cast<Datum*>(wanted);
  if (event_of(sample->pmc_data.event) != event_of(total.pmc_data.event)) return HSA_STATUS_SUCCESS;
  const bool is_the_one = total.sample_id == sample->sample_id;
  if (is_the_one || total.sample_id == UINT32_MAX) total.pmc_data.result += sample->pmc_data.result;
  return is_the_one ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

hsa_status_t keep_if_wanted(hsa_ven_amd_aqlprofile_info_type_t /*type*/, Datum* chunk, void* wanted) {
  Datum& found = *static_cast<Datum*>(wanted);
  if (chunk->sample_id == found.sample_id) found.trace_data = chunk->trace_data;
  return HSA_STATUS_SUCCESS;
}

void build_queue_command(Profile& profile, const hw::Chip& chip, uint32_t command, Packet* packet) {
  pm4::Writer out(chip);
  if (command == kWaitIdleCommand) {
    out.wait_idle();
  } else {
    out.write(command == HSA_VEN_AMD_AQLPROFILE_INFO_ENABLE_CMD ? chip.perfmon.enable_queue
                                                                : chip.perfmon.disable_queue);
  }
  install_alone(profile, packet, out, "queue command", HSA_STATUS_ERROR);
}

void answer_question(const Profile& profile, const hw::Chip& chip, uint32_t question, void* answer) {
  auto* count = static_cast<uint32_t*>(answer);
  auto* datum = static_cast<Datum*>(answer);
  switch (question) {
    case HSA_VEN_AMD_AQLPROFILE_INFO_COMMAND_BUFFER_SIZE:
      *count = std::max(kLeastCommandBytes, command_bytes_for_any_parameters(profile, chip));
      return;
    case HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA_SIZE:
      *count = std::max(kLeastResultBytes, with_needed_sizes(profile, chip).output_buffer.size);
      return;
    case HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA:
      datum->pmc_data.result = 0;
      return visit_counters(profile, chip, add_if_wanted, datum);
    case HSA_VEN_AMD_AQLPROFILE_INFO_TRACE_DATA:
      datum->trace_data = {};
      if (kind_of(profile) == Kind::kStream)
        throw std::runtime_error("a stream's data comes only from iterate_data");
      return visit_trace(profile, chip, keep_if_wanted, datum);
    case HSA_VEN_AMD_AQLPROFILE_INFO_BLOCK_COUNTERS:
      *count = chip.block(event_of(*required(profile.events, "the list of events")).block).counters;
      return;
    default:
      return answer_block_query(chip, answer, &hw::Block::instances);
  }
}

}  // namespace

extern "C" {

uint32_t hsa_ven_amd_aqlprofile_version_major() { return HSA_AQLPROFILE_VERSION_MAJOR; }
uint32_t hsa_ven_amd_aqlprofile_version_minor() { return HSA_AQLPROFILE_VERSION_MINOR; }

hsa_status_t hsa_ven_amd_aqlprofile_error_string(const char** message) {
  return guard([&] { *required(message, "the place for the message") = last_error(); });
}

hsa_status_t hsa_ven_amd_aqlprofile_validate_event(hsa_agent_t agent,
                                                   const hsa_ven_amd_aqlprofile_event_t* event, bool* valid) {
  return guard([&] {
    *required(valid, "the place for the answer") = false;
    required(event, "the event");
    const hw::Chip& chip = chip_of(agent);
    // In this API an invalid event is an answer, not a failure. The error string still says why.
    *valid = guard([&] { pmc::validate(chip, event_of(*event)); }) == HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_ven_amd_aqlprofile_start(Profile* profile, Packet* packet) {
  return guard([&] {
    const hw::Chip& chip = chip_of(required(profile, "the profile")->agent);
    if (build(*profile, chip)) fill_packet(packet, *profile, chip, directory_of(*profile).start);
  });
}

hsa_status_t hsa_ven_amd_aqlprofile_stop(const Profile* profile, Packet* packet) {
  return guard([&] {
    const hw::Chip& chip = chip_of(required(profile, "the profile")->agent);
    fill_packet(packet, *profile, chip, directory_of(*profile).stop);
  });
}

hsa_status_t hsa_ven_amd_aqlprofile_read(const Profile* profile, Packet* packet) {
  return guard([&] {
    const hw::Chip& chip = chip_of(required(profile, "the profile")->agent);
    Directory directory = directory_of(*profile);
    if (directory.read_count == 0) {
      throw std::runtime_error(directory.kind != Kind::kCounters
                                   ? "a trace has no read packet"
                                   : "AQLPROFILE_READ_API is 0, so the stop packet does the reading");
    }
    fill_packet(packet, *profile, chip, directory.reads.at(directory.next_read));
    directory.next_read = (directory.next_read + 1) % directory.read_count;
    store_directory(*profile, directory);
  });
}

hsa_status_t hsa_ven_amd_aqlprofile_legacy_get_pm4(const Packet* /*packet*/, void* /*pm4*/) {
  return guard([] { throw std::runtime_error("legacy PM4 packets are for gfx8, which is not supported"); });
}

hsa_status_t hsa_ven_amd_aqlprofile_get_info(const Profile* profile,
                                             hsa_ven_amd_aqlprofile_info_type_t question, void* answer) {
  return guard([&] {
    if (profile == nullptr) throw std::runtime_error("the profile is null");
    const uint32_t asked = number(question);
    if (asked > kWaitIdleCommand)
      throw std::runtime_error(text("question ", asked, " is unknown; 0 to 8 are known"));
    const bool wants_packet = asked >= HSA_VEN_AMD_AQLPROFILE_INFO_ENABLE_CMD;
    if (answer == nullptr && (!wants_packet || profile->command_buffer.ptr != nullptr)) {
      throw std::runtime_error("the place for the answer is null");
    }
    const hw::Chip& chip = chip_of(profile->agent);
    if (!wants_packet) return answer_question(*profile, chip, asked, answer);
    // The ABI has the size stored in the profile, although that is const.
    build_queue_command(*const_cast<Profile*>(profile), chip, asked, static_cast<Packet*>(answer));
  });
}

hsa_status_t hsa_ven_amd_aqlprofile_iterate_data(const Profile* profile,
                                                 hsa_ven_amd_aqlprofile_data_callback_t visit, void* user) {
  return guard([&] {
    required(visit, "the callback");
    const hw::Chip& chip = chip_of(required(profile, "the profile")->agent);
    constexpr std::array kVisitors{visit_counters, visit_trace, visit_stream};
    kVisitors[static_cast<size_t>(kind_of(*profile))](*profile, chip, visit, user);
  });
}

hsa_status_t hsa_ven_amd_aqlprofile_iterate_event_ids(hsa_ven_amd_aqlprofile_eventname_callback_t visit) {
  return guard([&] { visit_dimensions(required(visit, "the callback")); });
}

hsa_status_t hsa_ven_amd_aqlprofile_iterate_event_coord(hsa_agent_t gpu,
                                                        hsa_ven_amd_aqlprofile_event_t counted,
                                                        uint32_t sample,
                                                        hsa_ven_amd_aqlprofile_coordinate_callback_t visit,
                                                        void* user) {
  return guard([&] {
    const hw::Chip& chip = chip_of(gpu);
    const hw::Block& block = pmc::validate(chip, event_of(counted));
    const uint32_t places = block.place_count;
    const uint32_t xcc = sample < places ? xcc_being_visited() : sample / places;
    visit_coordinates({chip, block, {xcc, counted.block_index, sample % places}}, visit, user);
  });
}

hsa_status_t hsa_ven_amd_aqlprofile_att_marker(Profile* own_profile, Packet* marker, uint32_t word,
                                               hsa_ven_amd_aqlprofile_att_marker_channel_t channel) {
  return guard([&] {
    pm4::Writer out(chip_of(required(own_profile, "the profile")->agent));
    if (number(channel) > HSA_VEN_AMD_AQLPROFILE_ATT_CHANNEL_3) {
      throw std::invalid_argument(text("marker channel ", number(channel), " is unknown; 0 to 3 are known"));
    }
    trace::write_marker(out, number(channel), word);
    install_alone(*own_profile, marker, out, "marker", HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  });
}

}  // extern "C"
}  // namespace aqlprof::api::v1
