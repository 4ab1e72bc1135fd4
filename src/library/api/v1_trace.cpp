#include "library/api/common.h"
#include "library/api/debug_trace.h"
#include "library/api/v1_profiles.h"
#include "library/trace/packets.h"

namespace aqlprof::api::v1 {
namespace {

trace::Buffers trace_buffers(const Profile& profile, const trace::Plan& plan) {
  return {address_of(scratch_of(profile)), {plan.data_address(address_of(profile.output_buffer.ptr))}};
}

}  // namespace

bool build_trace(Profile& profile, const hw::Chip& chip) {
  trace::Settings settings = trace::read_settings(
      chip, trace::Api::kVendorExtension, trace_parameters(profile.parameters, profile.parameter_count));
  // The caller chooses the output's size, and need not have done so when it asks for the commands' size.
  const bool size_is_open = profile.command_buffer.ptr == nullptr && profile.output_buffer.size == 0;
  settings.buffer_bytes =
      size_is_open ? trace::Plan::least_buffer_bytes(chip, settings) : profile.output_buffer.size;
  const trace::Plan plan(chip, settings);
  const trace::Buffers buffers = trace_buffers(profile, plan);

  pm4::Writer out(chip);
  Directory directory{.kind = Kind::kTrace,
                      .has_engine_mask = settings.engine_mask.has_value(),
                      .engine_mask = settings.engine_mask.value_or(0),
                      .trace_bytes = profile.output_buffer.size};
  trace::write_start(out, plan, buffers);
  directory.start = finish(out, "trace start");
  trace::write_stop(out, plan, buffers);
  directory.stop = finish(out, "trace stop");

  if (!claim_buffers(profile, chip, command_bytes(plan.record_bytes(), out), profile.output_buffer.size))
    return false;
  install(profile, directory, plan.record_bytes(), out);
  return true;
}

void visit_trace(const Profile& profile, const hw::Chip& chip, hsa_ven_amd_aqlprofile_data_callback_t visit,
                 void* user) {
  const Directory directory = directory_of(profile);
  if (directory.kind != Kind::kTrace)
    throw std::runtime_error("the profile's command buffer was filled for counters");
  required(profile.output_buffer.ptr, "the output buffer");
  trace::Settings settings{.buffer_bytes = directory.trace_bytes};
  if (directory.has_engine_mask != 0) settings.engine_mask = directory.engine_mask;
  const trace::Plan plan(chip, settings);

  const std::span records(static_cast<const trace::StatusRecord*>(scratch_of(profile)),
                          chip.topology.engines);
  const trace::Capture capture = trace::read_capture(plan, trace_buffers(profile, plan), records);
  for (const trace::Chunk& chunk : capture.chunks) {
    hsa_ven_amd_aqlprofile_info_data_t data{.sample_id = chunk.engine->number};
    data.trace_data = {reinterpret_cast<void*>(chunk.address), static_cast<uint32_t>(chunk.bytes)};
    if (!goes_on(visit(HSA_VEN_AMD_AQLPROFILE_INFO_TRACE_DATA, &data, user))) break;
  }
  throw_fault(capture);
}

}  // namespace aqlprof::api::v1
