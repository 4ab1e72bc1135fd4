#include "simulator/gpu/tracer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace aqlprof::sim::gpu {
namespace {

constexpr uint32_t kPageShift = 12;  // of buffer addresses and sizes

// Bits of gfx9's TOKEN_MASK, and of the later TOKEN_EXCLUDE and WTYPE_INCLUDE, from Linux's enums.
enum Gfx9Token { kGfx9Reg = 2, kGfx9WaveStart = 3, kGfx9WaveEnd = 6, kGfx9Inst = 10, kGfx9Perf = 14 };
enum ExcludedToken { kExcludeValu = 2, kExcludeWaves = 4, kExcludeReg = 6, kExcludeInst = 8 };
constexpr uint32_t kComputeWaveType = 6;

std::string trace_register(const std::string& name) { return "SQ_THREAD_TRACE_" + name; }

bool has_bit(uint32_t value, uint32_t bit) { return (value >> bit & 1) != 0; }

void set_low_address(TraceUnit& unit, uint32_t buffer, uint64_t pages) {
  uint64_t& address = unit.settings().buffers[buffer].address;
  address = (address & ~(uint64_t{UINT32_MAX} << kPageShift)) | pages << kPageShift;
  unit.rearm(buffer);
}

void set_high_address(TraceUnit& unit, uint32_t buffer, uint64_t high) {
  uint64_t& address = unit.settings().buffers[buffer].address;
  address = (address & uint64_t{UINT32_MAX} << kPageShift) | high << (32 + kPageShift);
}

void set_size(TraceUnit& unit, uint32_t buffer, uint64_t pages) {
  unit.settings().buffers[buffer].size = pages << kPageShift;
}

// Only a start writes MASK, and on gfx9 it does so before it switches tracing off.
TraceSettings& claim_settings(TraceUnit& unit) {
  if (unit.status().tracing) {
    throw Fault(fmt::format("two traces at once: engine {} is still tracing", unit.engine().engine));
  }
  return unit.settings();
}

}  // namespace

Tracer::Tracer(const Floorplan& plan, Bus& bus, Host& host)
    : plan_(plan), bus_(bus), compute_enabled_(plan.silicon().xccs, plan.generation() == Generation::kGfx9) {
  for (uint32_t xcc = 0; xcc < plan.silicon().xccs; ++xcc) {
    for (uint32_t engine = 0; engine < plan.silicon().engines_per_xcc; ++engine) {
      units_.emplace_back(plan, Place{xcc, engine}, host);
    }
  }
  attach_markers();
  if (plan.generation() == Generation::kGfx9) {
    attach_gfx9_settings();
    attach_gfx9_status();
  } else {
    attach_rdna_buffer(0);
    attach_rdna_buffer(1);
    attach_rdna_settings();
    attach_rdna_status();
  }
}

bool Tracer::sees_waves(const TraceUnit& unit) const {
  return unit.sees_waves() && compute_enabled_[unit.engine().xcc];
}

std::vector<EngineProbe> Tracer::probes() {
  std::vector<EngineProbe> probes;
  for (TraceUnit& unit : units_) {
    if (sees_waves(unit)) probes.push_back({unit.engine(), unit.settings()});
  }
  return probes;
}

void Tracer::run_waves(Activity& activity) {
  for (TraceUnit& unit : units_) {
    if (sees_waves(unit)) unit.run_waves(activity.trace(unit.engine()));
  }
}

void Tracer::finish(uint32_t xcc) {
  for (TraceUnit& unit : units_) {
    if (unit.engine().xcc == xcc) unit.finish();
  }
}

bool Tracer::stalled() const { return std::ranges::any_of(units_, &TraceUnit::stalled); }

void Tracer::overflow() {
  for (TraceUnit& unit : units_) {
    if (unit.stalled()) unit.overflow();
  }
}

Bits Tracer::field(const std::string& name, const char* field) const {
  return bus_.registers().field(trace_register(name), field);
}

void Tracer::on_write(const std::string& name, std::function<void(TraceUnit&, uint32_t)> write) {
  bus_.on_write(trace_register(name), [this, write = std::move(write)](const Access& access, uint32_t value) {
    for (TraceUnit& unit : units_) {
      if (unit.engine().xcc == access.xcc && access.engine.selects(unit.engine().engine)) write(unit, value);
    }
  });
}

void Tracer::on_read(const std::string& name, std::function<uint32_t(TraceUnit&)> read) {
  bus_.on_read(trace_register(name), [this, read = std::move(read)](const Access& access) {
    const uint32_t engines = plan_.silicon().engines_per_xcc;
    if (access.engine.index >= engines) {
      throw Fault(fmt::format("the trace unit is read at engine {}, which this chip does not have",
                              access.engine.index));
    }
    return read(units_[access.xcc * engines + access.engine.index]);
  });
}

void Tracer::attach_markers() {
  for (uint32_t number = 0;; ++number) {
    const std::string name = fmt::format("USERDATA_{}", number);
    const auto address = bus_.registers().find(trace_register(name));
    if (!address) return;
    on_write(name, [=](TraceUnit& unit, uint32_t value) { unit.mark(*address, value); });
  }
}

void Tracer::attach_gfx9_settings() {
  on_write("BASE", [](TraceUnit& unit, uint32_t value) { set_low_address(unit, 0, value); });
  on_write("BASE2", [high = field("BASE2", "ADDR_HI")](TraceUnit& unit, uint32_t value) {
    set_high_address(unit, 0, high.of(value));
  });
  on_write("SIZE", [size = field("SIZE", "SIZE")](TraceUnit& unit, uint32_t value) {
    set_size(unit, 0, size.of(value));
  });
  on_write("CTRL", [reset = field("CTRL", "RESET_BUFFER")](TraceUnit& unit, uint32_t value) {
    if (reset.of(value)) unit.move_pointer(0);
  });

  const Bits array = field("MASK", "SH_SEL");
  const Bits cu = field("MASK", "CU_SEL");
  const Bits simds = field("MASK", "SIMD_EN");
  on_write("MASK", [=](TraceUnit& unit, uint32_t value) {
    TraceSettings& settings = claim_settings(unit);
    settings.detailed = {array.of(value), cu.of(value)};
    settings.detailed_simds = simds.of(value);
  });
  on_write("TOKEN_MASK", [](TraceUnit& unit, uint32_t value) {
    TraceSettings& settings = unit.settings();
    settings.register_tokens = has_bit(value, kGfx9Reg);
    settings.wave_tokens = has_bit(value, kGfx9WaveStart) && has_bit(value, kGfx9WaveEnd);
    settings.vector_alu_tokens = settings.other_instruction_tokens = has_bit(value, kGfx9Inst);
    settings.counter_tokens = has_bit(value, kGfx9Perf);
  });
  on_write("PERF_MASK", [](TraceUnit& unit, uint32_t value) { unit.settings().sampled_cus = value; });

  const Bits compute = field("MODE", "MASK_CS");
  const Bits wrap = field("MODE", "WRAP");
  const Bits mode = field("MODE", "MODE");
  on_write("MODE", [=](TraceUnit& unit, uint32_t value) {
    if (mode.of(value)) {
      unit.settings().compute_waves = compute.of(value) != 0;
      unit.settings().double_buffered = wrap.of(value) != 0;
    }
    unit.set_tracing(mode.of(value) != 0);
  });
}

void Tracer::attach_gfx9_status() {
  // BUSY means tokens on their way to memory, and here they take no time.
  const Bits done = field("STATUS", "FINISH_DONE");
  const Bits full = field("STATUS", "FULL");
  on_read("STATUS", [=](TraceUnit& unit) {
    const TraceStatus& status = unit.poll();
    return done.all_if(status.finished) | full.all_if(status.full_buffer.has_value());
  });
  on_read("WPTR", [offset = field("WPTR", "WPTR")](TraceUnit& unit) {
    return offset.with(unit.status().offset / kTraceLine);
  });
  on_read("CNTR", [](TraceUnit& unit) { return unit.status().offset / kTraceLine + unit.status().dropped; });
}

void Tracer::attach_rdna_buffer(uint32_t buffer) {
  const std::string name = fmt::format("BUF{}_", buffer);
  const bool split = plan_.generation() == Generation::kGfx12;
  on_write(name + (split ? "BASE_LO" : "BASE"),
           [=](TraceUnit& unit, uint32_t value) { set_low_address(unit, buffer, value); });
  // Before gfx12, the address's high bits share a register with the size.
  const Bits high = field(name + (split ? "BASE_HI" : "SIZE"), "BASE_HI");
  const Bits size = field(name + "SIZE", "SIZE");
  on_write(name + "BASE_HI",
           [=](TraceUnit& unit, uint32_t value) { set_high_address(unit, buffer, high.of(value)); });
  on_write(name + "SIZE", [=](TraceUnit& unit, uint32_t value) {
    set_size(unit, buffer, size.of(value));
    if (!split) set_high_address(unit, buffer, high.of(value));
  });
}

void Tracer::attach_rdna_settings() {
  const Bits array = field("MASK", "SA_SEL");
  const Bits wgp = field("MASK", "WGP_SEL");
  const Bits simd = field("MASK", "SIMD_SEL");
  const Bits wave_types = field("MASK", "WTYPE_INCLUDE");
  on_write("MASK", [=](TraceUnit& unit, uint32_t value) {
    TraceSettings& settings = claim_settings(unit);
    settings.detailed = {array.of(value), wgp.of(value)};
    settings.detailed_simds = 1U << simd.of(value);
    settings.compute_waves = has_bit(wave_types.of(value), kComputeWaveType);
  });
  const Bits excluded = field("TOKEN_MASK", "TOKEN_EXCLUDE");
  const Bits no_barrier_waits = field("TOKEN_MASK", "EXCLUDE_BARRIER_WAIT");
  on_write("TOKEN_MASK", [=](TraceUnit& unit, uint32_t value) {
    const uint32_t included = ~excluded.of(value);
    TraceSettings& settings = unit.settings();
    settings.register_tokens = has_bit(included, kExcludeReg);
    settings.wave_tokens = has_bit(included, kExcludeWaves);
    settings.vector_alu_tokens = has_bit(included, kExcludeValu);
    settings.other_instruction_tokens = has_bit(included, kExcludeInst);
    settings.barrier_wait_tokens = (value & no_barrier_waits.mask) == 0;
  });

  const Bits double_buffer = field("CTRL", "DOUBLE_BUFFER");
  const Bits mode = field("CTRL", "MODE");
  on_write("CTRL", [=](TraceUnit& unit, uint32_t value) {
    if (mode.of(value)) unit.settings().double_buffered = double_buffer.of(value) != 0;
    unit.set_tracing(mode.of(value) != 0);
  });
  on_write("WPTR", [offset = field("WPTR", "OFFSET")](TraceUnit& unit, uint32_t value) {
    unit.move_pointer(uint64_t{offset.of(value)} * kTraceLine);
  });
  bus_.on_write("COMPUTE_THREAD_TRACE_ENABLE", [this](const Access& access, uint32_t value) {
    compute_enabled_[access.xcc] = has_bit(value, 0);
  });
}

void Tracer::attach_rdna_status() {
  const Bits done = field("STATUS", "FINISH_DONE");
  const Bits busy = field("STATUS", "BUSY");
  on_read("STATUS", [=](TraceUnit& unit) {
    return done.all_if(unit.status().finished) | busy.all_if(unit.status().tracing);
  });

  const Bits first_full = field("STATUS2", "BUF0_FULL");
  const Bits second_full = field("STATUS2", "BUF1_FULL");
  const Bits lost = field("STATUS2", "PACKET_LOST_BUF_NO_LOCKDOWN");
  on_read("STATUS2", [=](TraceUnit& unit) {
    const TraceStatus& status = unit.poll();
    return first_full.all_if(status.full_buffer == 0U) | second_full.all_if(status.full_buffer == 1U) |
           lost.all_if(status.overflowed && unit.settings().double_buffered);
  });

  const Bits offset = field("WPTR", "OFFSET");
  const Bits buffer = field("WPTR", "BUFFER_ID");
  const bool absolute = plan_.target().absolute_write_pointer;
  on_read("WPTR", [=](TraceUnit& unit) {
    const TraceStatus& status = unit.status();
    return offset.with((status.offset + (absolute ? status.address : 0)) / kTraceLine) |
           buffer.with(status.buffer);
  });
  on_read("DROPPED_CNTR", [](TraceUnit& unit) { return unit.status().dropped; });
}

}  // namespace aqlprof::sim::gpu
