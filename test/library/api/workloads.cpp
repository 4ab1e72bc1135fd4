#include "library/api/workloads.h"

#include <dlfcn.h>

#include <array>
#include <bit>
#include <cstring>
#include <stdexcept>

#include "library/api/bare_walk.h"
#include "library/hw/message.h"

namespace aqlprof::test {
namespace {

template <class Pointer>
Pointer loaded(Pointer pointer) {
  if (pointer == nullptr) throw std::runtime_error(dlerror());
  return pointer;
}

void require(hsa_status_t status, const char* call) {
  if (status != HSA_STATUS_SUCCESS) throw std::runtime_error(text(call, " failed with status ", hex(status)));
}

hsa_status_t add_sample(aqlprofile_pmc_event_t /*event*/, uint64_t /*id*/, uint64_t value, void* total) {
  *static_cast<uint64_t*>(total) += value;
  return HSA_STATUS_SUCCESS;
}

}  // namespace

#define FIND(library, function) reinterpret_cast<decltype(&(function))>(loaded(dlsym(library, #function)))

Profiler::Profiler(const char* library, const Workload& workload) {
  void* opened = loaded(dlopen(library, RTLD_NOW | RTLD_LOCAL));
  create_ = FIND(opened, aqlprofile_pmc_create_packets);
  iterate_ = FIND(opened, aqlprofile_pmc_iterate_data);
  delete_ = FIND(opened, aqlprofile_pmc_delete_packets);
  get_values_ = reinterpret_cast<decltype(get_values_)>(dlsym(opened, "aqlprofile_pmc_get_values"));

  require(FIND(opened, aqlprofile_register_agent)(&agent_, &workload.gpu), "register");
  for (const Workload::Use& use : workload.uses) {
    for (uint32_t i = 0; i < use.instances * use.counters; ++i) {
      events_.push_back(std::bit_cast<aqlprofile_pmc_event_t>(
          std::array{i % use.instances, 2 + i / use.instances, 0U, use.block}));
    }
  }
  kept_ = create();
  const auto count = [](aqlprofile_pmc_event_t event, uint64_t id, uint64_t /*value*/, void* samples) {
    return add_sample(event, id, 1, samples);
  };
  require(iterate_(kept_, count, &samples_), "iterate");
  values_.resize(samples_);
}

aqlprofile_handle_t Profiler::create() {
  const auto allocate = [](void** memory, uint64_t bytes, aqlprofile_buffer_desc_flags_t flags, void* self) {
    auto& profiler = *static_cast<Profiler*>(self);
    auto& buffer =
        flags.memory_hint == AQLPROFILE_MEMORY_HINT_DEVICE_UNCACHED ? profiler.results_ : profiler.commands_;
    buffer.resize((bytes + 7) / 8);
    *memory = buffer.data();
    return HSA_STATUS_SUCCESS;
  };
  const auto copy = [](void* to, const void* from, size_t bytes, void*) {
    std::memcpy(to, from, bytes);
    return HSA_STATUS_SUCCESS;
  };
  aqlprofile_handle_t handle;
  aqlprofile_pmc_aql_packets_t packets;
  require(create_(
              &handle, &packets, {agent_, events_.data(), uint32_t(events_.size())}, allocate,
              [](void*, void*) {}, copy, this),
          "create");
  return handle;
}

void Profiler::iterate() { iterate_(kept_, add_sample, &total_); }

void Profiler::get_values() {
  uint64_t room = values_.size();
  get_values_(kept_, values_.data(), &room);
}

void Profiler::copy_values() { std::memcpy(values_.data(), results_.data(), samples_ * sizeof(uint64_t)); }

void Profiler::call_back() { bare_walk({results_.data(), samples_}, add_sample, &total_); }

}  // namespace aqlprof::test
