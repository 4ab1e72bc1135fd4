#include "simulator/gpu/register_map.h"

#include <array>

#include "library/pm4/disassemble.h"

namespace aqlprof::sim::gpu {
namespace {

// From Linux's aldebaran_ip_offset.h and sienna_cichlid_ip_offset.h.
constexpr std::array<uint32_t, 4> kGfx9GcBases = {0x2000, 0xA000};
constexpr std::array<uint32_t, 4> kRdnaGcBases = {0x1260, 0xA000, 0x1C000, 0x2402C00};
constexpr std::array<uint32_t, 2> kGfx9AthubBases = {0xC20, 0x2408C00};
constexpr std::array<uint32_t, 2> kRdnaAthubBases = {0xC00, 0x2408C00};

}  // namespace

RegisterMap::RegisterMap(const Target& target) {
  const bool gfx9 = target.generation == Generation::kGfx9;
  all_.add(target.gc_header, gfx9 ? kGfx9GcBases : kRdnaGcBases);
  if (target.athub_header.empty()) return;
  for (hw::RegisterMap* map : {&all_, &io_die_}) {
    map->add(target.athub_header, gfx9 ? kGfx9AthubBases : kRdnaAthubBases);
  }
}

Bits RegisterMap::field(std::string_view name, std::string_view field) const {
  const hw::Register* owner = all_.find(name);
  return owner != nullptr ? Word{*owner}.field(field) : Bits{};
}

Bits RegisterMap::lowest_field(std::string_view name) const { return {all_[name].fields.front().mask}; }

std::string RegisterMap::disassemble(std::span<const uint32_t> packet) const {
  return pm4::describe_packet(packet, all_);
}

}  // namespace aqlprof::sim::gpu
