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
  for (const char* name : {"USERDATA_0", "USERDATA_1", "USERDATA_2", "USERDATA_3"}) {
    on_write(name, [](TraceUnit& unit, Word word) { unit.mark(word.owner.address, word.bits); });
  }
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

void Tracer::on_write(const std::string& name, std::function<void(TraceUnit&, Word)> write) {
  const hw::Register* known = bus_.registers().find(trace_register(name));
  bus_.on_write(trace_register(name),
                [this, known, write = std::move(write)](const Access& access, uint32_t value) {
                  for (TraceUnit& unit : units_) {
                    if (unit.engine().xcc == access.xcc && access.engine.selects(unit.engine().engine))
                      write(unit, {*known, value});
                  }
                });
}

void Tracer::on_read(const std::string& name, std::function<void(TraceUnit&, Word&)> read) {
  const hw::Register* known = bus_.registers().find(trace_register(name));
  bus_.on_read(trace_register(name), [this, known, read = std::move(read)](const Access& access) {
    const uint32_t engines = plan_.silicon().engines_per_xcc;
    if (access.engine.index >= engines) {
      throw Fault(fmt::format("the trace unit is read at engine {}, which this chip does not have",
                              access.engine.index));
    }
    Word word{*known};
    read(units_[access.xcc * engines + access.engine.index], word);
    return word.bits;
  });
}

void Tracer::attach_gfx9_settings() {
  on_write("BASE", [](TraceUnit& unit, Word word) { set_low_address(unit, 0, word.bits); });
  on_write("BASE2", [](TraceUnit& unit, Word word) { set_high_address(unit, 0, word["ADDR_HI"]); });
  on_write("SIZE", [](TraceUnit& unit, Word word) { set_size(unit, 0, word["SIZE"]); });
  on_write("CTRL", [](TraceUnit& unit, Word word) {
    if (word["RESET_BUFFER"] != 0) unit.move_pointer(0);
  });
  on_write("MASK", [](TraceUnit& unit, Word word) {
    TraceSettings& settings = claim_settings(unit);
    settings.detailed = {word["SH_SEL"], word["CU_SEL"]};
    settings.detailed_simds = word["SIMD_EN"];
  });
  on_write("TOKEN_MASK", [](TraceUnit& unit, Word word) {
    TraceSettings& settings = unit.settings();
    settings.register_tokens = has_bit(word.bits, kGfx9Reg);
    settings.wave_tokens = has_bit(word.bits, kGfx9WaveStart) && has_bit(word.bits, kGfx9WaveEnd);
    settings.vector_alu_tokens = settings.other_instruction_tokens = has_bit(word.bits, kGfx9Inst);
    settings.counter_tokens = has_bit(word.bits, kGfx9Perf);
  });
  on_write("PERF_MASK", [](TraceUnit& unit, Word word) { unit.settings().sampled_cus = word.bits; });
  on_write("MODE", [](TraceUnit& unit, Word word) {
    if (word["MODE"] != 0) {
      unit.settings().compute_waves = word["MASK_CS"] != 0;
      unit.settings().double_buffered = word["WRAP"] != 0;
    }
    unit.set_tracing(word["MODE"] != 0);
  });
}

void Tracer::attach_gfx9_status() {
  // BUSY means tokens on their way to memory, and here they take no time.
  on_read("STATUS", [](TraceUnit& unit, Word& word) {
    const TraceStatus& status = unit.poll();
    word.fill_if("FINISH_DONE", status.finished);
    word.fill_if("FULL", status.full_buffer.has_value());
  });
  on_read("WPTR", [](TraceUnit& unit, Word& word) { word.set("WPTR", unit.status().offset / kTraceLine); });
  on_read("CNTR", [](TraceUnit& unit, Word& word) {
    word.bits = unit.status().offset / kTraceLine + unit.status().dropped;
  });
}

void Tracer::attach_rdna_buffer(uint32_t buffer) {
  const std::string name = fmt::format("BUF{}_", buffer);
  // Before gfx12, the address's high bits share a register with the size.
  const bool split = plan_.generation() == Generation::kGfx12;
  on_write(name + (split ? "BASE_LO" : "BASE"),
           [=](TraceUnit& unit, Word word) { set_low_address(unit, buffer, word.bits); });
  on_write(name + (split ? "BASE_HI" : "SIZE"),
           [=](TraceUnit& unit, Word word) { set_high_address(unit, buffer, word["BASE_HI"]); });
  on_write(name + "SIZE", [=](TraceUnit& unit, Word word) { set_size(unit, buffer, word["SIZE"]); });
}

void Tracer::attach_rdna_settings() {
  on_write("MASK", [](TraceUnit& unit, Word word) {
    TraceSettings& settings = claim_settings(unit);
    settings.detailed = {word["SA_SEL"], word["WGP_SEL"]};
    settings.detailed_simds = 1U << word["SIMD_SEL"];
    settings.compute_waves = has_bit(word["WTYPE_INCLUDE"], kComputeWaveType);
  });
  on_write("TOKEN_MASK", [](TraceUnit& unit, Word word) {
    const uint32_t included = ~word["TOKEN_EXCLUDE"];
    TraceSettings& settings = unit.settings();
    settings.register_tokens = has_bit(included, kExcludeReg);
    settings.wave_tokens = has_bit(included, kExcludeWaves);
    settings.vector_alu_tokens = has_bit(included, kExcludeValu);
    settings.other_instruction_tokens = has_bit(included, kExcludeInst);
    settings.barrier_wait_tokens = word["EXCLUDE_BARRIER_WAIT"] == 0;
  });
  on_write("CTRL", [](TraceUnit& unit, Word word) {
    if (word["MODE"] != 0) unit.settings().double_buffered = word["DOUBLE_BUFFER"] != 0;
    unit.set_tracing(word["MODE"] != 0);
  });
  on_write("WPTR",
           [](TraceUnit& unit, Word word) { unit.move_pointer(uint64_t{word["OFFSET"]} * kTraceLine); });
  bus_.on_write("COMPUTE_THREAD_TRACE_ENABLE", [this](const Access& access, uint32_t value) {
    compute_enabled_[access.xcc] = has_bit(value, 0);
  });
}

void Tracer::attach_rdna_status() {
  on_read("STATUS", [](TraceUnit& unit, Word& word) {
    word.fill_if("FINISH_DONE", unit.status().finished);
    word.fill_if("BUSY", unit.status().tracing);
  });
  on_read("STATUS2", [](TraceUnit& unit, Word& word) {
    const TraceStatus& status = unit.poll();
    word.fill_if("BUF0_FULL", status.full_buffer == 0U);
    word.fill_if("BUF1_FULL", status.full_buffer == 1U);
    word.fill_if("PACKET_LOST_BUF_NO_LOCKDOWN", status.overflowed && unit.settings().double_buffered);
  });
  on_read("WPTR", [absolute = plan_.target().absolute_write_pointer](TraceUnit& unit, Word& word) {
    const TraceStatus& status = unit.status();
    word.set("OFFSET", (status.offset + (absolute ? status.address : 0)) / kTraceLine);
    word.set("BUFFER_ID", status.buffer);
  });
  on_read("DROPPED_CNTR", [](TraceUnit& unit, Word& word) { word.bits = unit.status().dropped; });
}

}  // namespace aqlprof::sim::gpu
