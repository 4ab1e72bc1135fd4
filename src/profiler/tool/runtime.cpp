#include "profiler/tool/runtime.h"

#include <fmt/core.h>

#include <cstring>
#include <stdexcept>

namespace aqlprof::tool {
namespace {

constexpr uint32_t kNewestRootMajor = 3;
constexpr uint32_t kNewestCoreMajor = 2;

// A table's minor id is its size in bytes.
constexpr size_t table_size(size_t functions) { return sizeof(ApiTableVersion) + functions * sizeof(void*); }

// ROCR 5.5 and 5.6 put functions into the middle of the AMD table, and the major id followed only in 6.0.
constexpr size_t kRocr50 = table_size(48);
constexpr size_t kRocr55 = table_size(51);
constexpr size_t kRocr56 = table_size(55);

bool is_known_amd_table(const ApiTableVersion& amd) {
  if (amd.major_id == 1) return amd.minor_id == kRocr50 || amd.minor_id == kRocr55 || amd.minor_id == kRocr56;
  return amd.major_id == 2 && amd.minor_id >= kRocr56;
}

bool came_later(size_t index, size_t table_bytes) {
  return (table_bytes < kRocr56 && (index == 16 || index == 17)) ||
         (table_bytes < kRocr55 && index >= 49 && index <= 51);
}

[[noreturn]] void refuse(std::string_view table, const ApiTableVersion& version) {
  throw std::runtime_error(fmt::format(
      "this HSA runtime's {} has major version {} and {} bytes; aqlprof knows those of ROCR 5, 6 and 7",
      table, version.major_id, version.minor_id));
}

}  // namespace

void Runtime::check(hsa_status_t status, std::string_view action) const {
  if (status == HSA_STATUS_SUCCESS) return;
  const char* text = "unknown status";
  core.hsa_status_string_fn(status, &text);
  throw std::runtime_error(fmt::format("{}: {}", action, text));
}

uint64_t Runtime::nanoseconds(uint64_t ticks) const {
  constexpr uint64_t kPerSecond = 1'000'000'000;
  return ticks / clock_hz * kPerSecond + ticks % clock_hz * kPerSecond / clock_hz;
}

uint64_t Runtime::now() const {
  uint64_t ticks = 0;
  core.hsa_system_get_info_fn(HSA_SYSTEM_INFO_TIMESTAMP, &ticks);
  return nanoseconds(ticks);
}

hsa_amd_pointer_info_t Runtime::about(const void* address) const {
  hsa_amd_pointer_info_t info{.size = sizeof info};
  if (amd.pointer_info(address, &info, nullptr, nullptr, nullptr) != HSA_STATUS_SUCCESS) return {};
  return info;
}

bool Runtime::is_gpu(hsa_agent_t agent) const {
  hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
  core.hsa_agent_get_info_fn(agent, HSA_AGENT_INFO_DEVICE, &type);
  return type == HSA_DEVICE_TYPE_GPU;
}

uint32_t Runtime::node_of(hsa_agent_t agent) const {
  uint32_t node = UINT32_MAX;
  core.hsa_agent_get_info_fn(agent, HSA_AGENT_INFO_NODE, &node);
  return node;
}

ApiTable::ApiTable(HsaApiTable& table) : table_(table) {
  if (table.version.major_id == 0 || table.version.major_id > kNewestRootMajor) {
    refuse("HsaApiTable", table.version);
  }
  const ApiTableVersion& core = table.core_->version;
  if (core.major_id == 0 || core.major_id > kNewestCoreMajor || core.minor_id < sizeof(CoreApiTable)) {
    refuse("CoreApiTable", core);
  }
  if (!is_known_amd_table(table.amd_ext_->version)) refuse("AmdExtTable", table.amd_ext_->version);
}

std::span<void*> ApiTable::functions_of(void* table) {
  auto* version = static_cast<ApiTableVersion*>(table);
  if (version == nullptr || version->minor_id < sizeof *version) return {};
  return {reinterpret_cast<void**>(version + 1), (version->minor_id - sizeof *version) / sizeof(void*)};
}

void** ApiTable::amd_slot(size_t index) const {
  const size_t bytes = table_.amd_ext_->version.minor_id;
  if (came_later(index, bytes)) return nullptr;
  size_t place = 0;
  for (size_t earlier = 0; earlier < index; ++earlier) place += came_later(earlier, bytes) ? 0 : 1;
  const std::span<void*> functions = functions_of(table_.amd_ext_);
  return place < functions.size() ? &functions[place] : nullptr;
}

template <typename Functions, typename Visit>
void ApiTable::visit_amd(Functions& functions, Visit visit) const {
  const auto at = [&](size_t index, auto& function) {
    if (void** slot = amd_slot(index)) visit(function, slot);
  };
  at(2, functions.set_profiler_enabled);
  at(3, functions.time_copies);
  at(4, functions.get_dispatch_time);
  at(5, functions.get_copy_time);
  at(7, functions.async_handler);
  at(10, functions.queue_cu_set_mask);
  at(11, functions.pool_get_info);
  at(12, functions.iterate_pools);
  at(13, functions.pool_allocate);
  at(14, functions.pool_free);
  at(15, functions.copy);
  at(16, functions.copy_on_engine);
  at(19, functions.allow_access);
  at(28, functions.pointer_info);
  at(37, functions.intercept_create);
  at(38, functions.intercept_register);
  at(39, functions.queue_set_priority);
  at(40, functions.copy_rect);
  at(52, functions.queue_cu_get_mask);
  at(57, functions.virtual_create);
  at(58, functions.virtual_release);
  at(68, functions.queue_get_info);
  at(76, functions.counted_queue_acquire);
  at(77, functions.counted_queue_release);
  at(78, functions.copy_batch);
  at(86, functions.amd_queue_create);
}

AmdFunctions ApiTable::amd() const {
  AmdFunctions functions;
  visit_amd(functions, [](auto& function, void** slot) { std::memcpy(&function, slot, sizeof *slot); });
  return functions;
}

void ApiTable::set_amd(const AmdFunctions& functions) const {
  visit_amd(functions, [](const auto& function, void** slot) { std::memcpy(slot, &function, sizeof *slot); });
}

Runtime ApiTable::runtime() const {
  Runtime hsa{.core = core(), .amd = amd(), .has_intercept_markers = table_.version.major_id >= 2};
  hsa.check(hsa.core.hsa_system_get_major_extension_table_fn(HSA_EXTENSION_AMD_LOADER, 1, sizeof hsa.loader,
                                                             &hsa.loader),
            "cannot get the runtime's loader functions");
  hsa.check(hsa.core.hsa_system_get_info_fn(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &hsa.clock_hz),
            "cannot get the runtime's clock frequency");
  return hsa;
}

}  // namespace aqlprof::tool
