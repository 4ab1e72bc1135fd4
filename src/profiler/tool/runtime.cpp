#include "profiler/tool/runtime.h"

#include <fmt/core.h>

#include <cstring>
#include <optional>
#include <stdexcept>

namespace aqlprof::tool {
namespace {

constexpr uint32_t kNewestRootMajor = 3;
constexpr uint32_t kNewestCoreMajor = 2;

// A table's minor id is its size in bytes.
constexpr size_t table_size(size_t functions) { return sizeof(ApiTableVersion) + functions * sizeof(void*); }

// ROCR 5.6 put two functions into the middle of the AMD table, and the major id followed only in 6.0.
std::optional<size_t> inserted_functions(const ApiTableVersion& amd) {
  constexpr size_t kRocr50 = table_size(48);
  constexpr size_t kRocr55 = table_size(51);
  constexpr size_t kRocr56 = table_size(55);
  if (amd.major_id == 1 && (amd.minor_id == kRocr50 || amd.minor_id == kRocr55)) return 0;
  if (amd.major_id == 1 && amd.minor_id == kRocr56) return 2;
  if (amd.major_id == 2 && amd.minor_id >= kRocr56) return 2;
  return std::nullopt;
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

ApiTable::ApiTable(HsaApiTable& table) : table_(table) {
  if (table.version.major_id == 0 || table.version.major_id > kNewestRootMajor) {
    refuse("HsaApiTable", table.version);
  }
  const ApiTableVersion& core = table.core_->version;
  if (core.major_id == 0 || core.major_id > kNewestCoreMajor || core.minor_id < sizeof(CoreApiTable)) {
    refuse("CoreApiTable", core);
  }
  const std::optional<size_t> inserted = inserted_functions(table.amd_ext_->version);
  if (!inserted) refuse("AmdExtTable", table.amd_ext_->version);
  inserted_ = *inserted;
}

template <typename Functions, typename Visit>
void ApiTable::visit_amd(Functions& functions, Visit visit) const {
  const auto slot = [&](size_t index) {
    return reinterpret_cast<char*>(table_.amd_ext_) + table_size(index);
  };
  visit(functions.set_profiler_enabled, slot(2));
  visit(functions.get_dispatch_time, slot(4));
  visit(functions.queue_cu_set_mask, slot(10));
  visit(functions.pool_get_info, slot(11));
  visit(functions.iterate_pools, slot(12));
  visit(functions.pool_allocate, slot(13));
  visit(functions.pool_free, slot(14));
  visit(functions.allow_access, slot(17 + inserted_));
  visit(functions.intercept_create, slot(35 + inserted_));
  visit(functions.intercept_register, slot(36 + inserted_));
  visit(functions.queue_set_priority, slot(37 + inserted_));
}

AmdFunctions ApiTable::amd() const {
  AmdFunctions functions;
  visit_amd(functions, [](auto& function, const char* slot) { std::memcpy(&function, slot, sizeof(void*)); });
  return functions;
}

void ApiTable::set_amd(const AmdFunctions& functions) const {
  visit_amd(functions, [](const auto& function, char* slot) { std::memcpy(slot, &function, sizeof(void*)); });
}

Runtime ApiTable::runtime() const {
  Runtime hsa{.core = core(), .amd = amd()};
  hsa.check(hsa.core.hsa_system_get_major_extension_table_fn(HSA_EXTENSION_AMD_LOADER, 1, sizeof hsa.loader,
                                                             &hsa.loader),
            "cannot get the runtime's loader functions");
  hsa.check(hsa.core.hsa_system_get_info_fn(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &hsa.clock_hz),
            "cannot get the runtime's clock frequency");
  return hsa;
}

}  // namespace aqlprof::tool
