#include "simulator/gpu/bus.h"

#include <fmt/core.h>

#include <string>
#include <utility>

namespace aqlprof::sim::gpu {
namespace {

// An address on the system management network has this bit, and an I/O die's number below it.
constexpr uint64_t kSmnBit = uint64_t{1} << 32;
constexpr uint32_t kIoDieShift = 30;

}  // namespace

Bus::Bus(const Floorplan& plan) : registers_(plan.target()), selections_(plan.silicon().xccs) {
  for (uint32_t xcc = 0; xcc < selections_.size(); ++xcc) selections_[xcc].xcc = xcc;
  for (const hw::Register& known : registers_.all()) {
    ports_[known.address].on_io_die = registers_.is_on_io_die(known.address);
  }

  const auto level = [&](const std::string& name) {
    const Bits index = registers_.field("GRBM_GFX_INDEX", name + "_INDEX");
    const Bits all = registers_.field("GRBM_GFX_INDEX", name + "_BROADCAST_WRITES");
    return [=](uint32_t value) { return Selector{index.of(value), all.of(value) != 0}; };
  };
  on_write("GRBM_GFX_INDEX", [this, engine = level("SE"), instance = level("INSTANCE"),
                              array = level(plan.generation() == Generation::kGfx9 ? "SH" : "SA")](
                                 const Access& access, uint32_t value) {
    Access& selection = selections_[access.xcc];
    selection.engine = engine(value);
    selection.array = array(value);
    selection.instance = instance(value);
  });
}

void Bus::on_read(std::string_view name, Reader reader) {
  if (const hw::Register* known = registers_.find(name)) ports_[known->address].read = std::move(reader);
}

void Bus::on_write(std::string_view name, Writer writer) {
  if (const hw::Register* known = registers_.find(name))
    ports_[known->address].writers.push_back(std::move(writer));
}

const Bus::Port& Bus::route(uint64_t address, Access& access) const {
  const bool smn = address >> 32 == kSmnBit >> 32;
  const uint64_t local = smn ? address & ((1U << kIoDieShift) - 1) : address;
  const auto port = local >> 32 ? ports_.end() : ports_.find(local);
  if (port == ports_.end() || (smn && !port->second.on_io_die)) {
    throw Fault(fmt::format("unknown register {:#x}", address));
  }
  if (smn) access.io_die = static_cast<uint32_t>(address) >> kIoDieShift;
  return port->second;
}

uint32_t Bus::read(const Origin& origin, uint32_t xcc, uint64_t address) {
  Access access = selections_[xcc];
  access.origin = origin;
  const Port& port = route(address, access);
  return port.read ? port.read(access) : 0;
}

void Bus::write(const Origin& origin, uint32_t xcc, uint64_t address, uint32_t value) {
  Access access = selections_[xcc];
  access.origin = origin;
  for (const Writer& writer : route(address, access).writers) writer(access, value);
}

bool Bus::broadcasts(uint32_t xcc) const {
  const Access& selection = selections_[xcc];
  return selection.engine.all && selection.array.all && selection.instance.all;
}

}  // namespace aqlprof::sim::gpu
