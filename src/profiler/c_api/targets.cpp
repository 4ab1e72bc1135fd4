#include "aqlprof/targets.h"

#include <array>

#include "library/hw/target.h"

namespace aqlprof::capi {
namespace {

// A plain array needs no destructor, so the records outlast the program's exit handlers.
using TargetRecords = std::array<aqlprof_target_t, 128>;

TargetRecords describe_targets() {
  TargetRecords records{};
  size_t count = 0;
  for (const hw::Target& target : hw::targets()) {
    const hw::Topology& typical = target.typical_topology;
    records.at(count++) = {target.name,
                           target.typical_product,
                           target.gc_header,
                           target.evidence == hw::Evidence::kRecordings ? 1U : 0U,
                           typical.xccs,
                           typical.engines,
                           typical.arrays_per_engine,
                           typical.compute_units};
  }
  return records;
}

}  // namespace
}  // namespace aqlprof::capi

const aqlprof_target_t* aqlprof_target_at(size_t index) {
  static const aqlprof::capi::TargetRecords records = aqlprof::capi::describe_targets();
  return index < aqlprof::hw::targets().size() ? &records[index] : nullptr;
}

const aqlprof_target_t* aqlprof_find_target(const char* name) {
  const aqlprof::hw::Target* found = name == nullptr ? nullptr : aqlprof::hw::find_target(name);
  return found == nullptr ? nullptr : aqlprof_target_at(found - aqlprof::hw::targets().data());
}
