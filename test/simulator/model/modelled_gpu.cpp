#include "simulator/model/modelled_gpu.h"

#include <cmath>
#include <stdexcept>
#include <utility>

#include "simulator/machine/machine.h"

namespace aqlprof::sim::model {
namespace {

void succeed(aqlprof_status_t status) {
  if (status != AQLPROF_OK) throw std::runtime_error(aqlprof_last_error());
}

// Takes the object that `create` gives through its last argument.
template <typename T, typename Create, typename... Arguments>
auto made(void (*destroy)(T*), Create create, Arguments... arguments) {
  T* object = nullptr;
  succeed(create(arguments..., &object));
  return std::unique_ptr<T, void (*)(T*)>(object, destroy);
}

}  // namespace

ModelledGpu::ModelledGpu(const std::string& chip, const std::filesystem::path& code_object)
    : BareGpu(code_object),
      rig_(silicon_of(find_chip(chip))),
      catalogue_(made(aqlprof_catalogue_destroy, aqlprof_catalogue_create, plan().silicon().target.c_str(),
                      nullptr, nullptr, 0)) {}

const aqlprof_definition_t* ModelledGpu::definition(const std::string& name) const {
  const aqlprof_definition_t* found = nullptr;
  return aqlprof_catalogue_find(catalogue_.get(), name.c_str(), &found) == AQLPROF_OK ? found : nullptr;
}

std::shared_ptr<Model> ModelledGpu::watch(const execute::Launch& launch,
                                          std::vector<execute::Observer*> others) {
  auto model = std::make_shared<Model>(plan(), launch, rig_.device.probes(), *this);
  others.push_back(model.get());
  if (const auto report = run(launch, std::move(others))) {
    throw std::runtime_error(report->problem + ": " + report->site.instruction);
  }
  model->finish();
  return model;
}

Profile ModelledGpu::profile(const execute::Launch& launch, const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) pointers.push_back(name.c_str());
  const auto passes =
      made(aqlprof_plan_destroy, aqlprof_plan_create, catalogue_.get(), pointers.data(), pointers.size());
  const auto evaluator = made(aqlprof_evaluator_destroy, aqlprof_evaluator_create, passes.get(), nullptr);

  const std::shared_ptr<Model> model = watch(launch);
  std::vector<uint64_t> samples;
  const auto keep = [](aqlprofile_pmc_event_t, uint64_t, uint64_t value, void* kept) {
    static_cast<std::vector<uint64_t>*>(kept)->push_back(value);
    return HSA_STATUS_SUCCESS;
  };
  for (size_t index = 0; const aqlprof_pass_t* pass = aqlprof_plan_pass_at(passes.get(), index); ++index) {
    aqlprofile_handle_t handle{};
    aqlprofile_pmc_aql_packets_t packets{};
    gpu::require(aqlprofile_pmc_create_packets(&handle, &packets, pass->profile, gpu::rig_allocate,
                                               gpu::rig_release, gpu::rig_copy, &rig_));
    send(&packets.start_packet);
    (void)rig_.device.end_dispatch(rig_.device.begin_dispatch(gpu::Rig::kQueue, model));
    send(&packets.read_packet);
    send(&packets.stop_packet);
    gpu::require(aqlprofile_pmc_iterate_data(handle, keep, &samples));
    aqlprofile_pmc_delete_packets(handle);
  }

  succeed(aqlprof_evaluate(evaluator.get(), samples.data(), samples.size()));
  Profile profile{.nanoseconds = model->nanoseconds()};
  for (size_t index = 0; index < names.size(); ++index) {
    const aqlprof_result_t& result = *aqlprof_evaluator_result_at(evaluator.get(), index);
    Quantity& quantity =
        profile.quantities[names[index]] = {result.total, {result.values, result.values + result.count}};
    std::erase_if(quantity.values, [](double value) { return std::isnan(value); });
  }
  return profile;
}

Trace ModelledGpu::trace(const execute::Launch& launch, std::vector<aqlprofile_att_parameter_t> parameters,
                         std::vector<execute::Observer*> others) {
  const uint32_t first_simd = plan().generation() == gpu::Generation::kGfx9 ? 1 : 0;
  parameters.insert(parameters.begin(), {{HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_SE_MASK, {1}},
                                         {HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_SIMD_SELECTION, {first_simd}},
                                         {HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_ATT_BUFFER_SIZE, {1 << 20}}});
  aqlprofile_handle_t handle{};
  aqlprofile_att_control_aql_packets_t packets{};
  const aqlprofile_att_profile_t request{gpu::hsa_agent_for(plan().silicon()), parameters.data(),
                                         static_cast<uint32_t>(parameters.size())};
  gpu::require(aqlprofile_att_create_packets(&handle, &packets, request, gpu::rig_allocate, gpu::rig_release,
                                             gpu::rig_copy, &rig_));
  send(&packets.start_packet);
  (void)rig_.device.end_dispatch(
      rig_.device.begin_dispatch(gpu::Rig::kQueue, watch(launch, std::move(others))));
  send(&packets.stop_packet);

  Trace trace;
  const auto keep = [](uint32_t, void* bytes, uint64_t size, void* kept) {
    static_cast<Trace*>(kept)->bytes.assign(static_cast<uint8_t*>(bytes),
                                            static_cast<uint8_t*>(bytes) + size);
    return HSA_STATUS_SUCCESS;
  };
  const hsa_status_t status = aqlprofile_att_iterate_data(handle, keep, &trace);
  aqlprofile_att_delete_packets(handle);
  trace.overflowed = status == HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  if (!trace.overflowed) gpu::require(status);
  return trace;
}

}  // namespace aqlprof::sim::model
