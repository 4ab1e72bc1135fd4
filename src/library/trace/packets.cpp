#include "library/trace/packets.h"

#include <cstddef>

#include "library/trace/units.h"

namespace aqlprof::trace {

void write_start(pm4::Writer& out, const Plan& plan, const Buffers& buffers) {
  (plan.has_mode_register() ? mode_unit::start : ctrl_unit::start)(out, plan, buffers);
}

void write_stop(pm4::Writer& out, const Plan& plan, const Buffers& buffers) {
  (plan.has_mode_register() ? mode_unit::stop : ctrl_unit::stop)(out, plan, buffers);
  if (!plan.chip().has(hw::kUnflushedTraceStatus)) out.flush(buffers.records, plan.record_bytes());
  out.wait_idle();
}

// Neither of these waits for idle: they run while the traced kernel does.
void write_query(pm4::Writer& out, const Plan& plan, const Buffers& buffers, const Engine& engine) {
  const uint64_t record = buffers.record(engine.number);
  const auto poll = [&](std::string_view name, size_t field) {
    out.read(plan[name].address, record + field);
  };
  out.on_xcc(engine.xcc, [&] {
    out.select(engine.index);
    poll(plan.has_mode_register() ? "STATUS" : "STATUS2", offsetof(StatusRecord, polled_status));
    if (plan.has_mode_register()) poll("WPTR", offsetof(StatusRecord, polled_write_pointer));
    out.flush(record, sizeof(StatusRecord));
    out.broadcast();
  });
}

void write_swap(pm4::Writer& out, const Plan& plan, const Buffers& buffers, const Engine& engine,
                uint32_t swap) {
  const uint64_t retired = buffers.data[swap % buffers.data.size()];
  const uint64_t next = buffers.data[(swap + 2) % buffers.data.size()];
  out.on_xcc(engine.xcc, [&] {
    out.select(engine.index);
    if (plan.has_mode_register()) {
      out.wait_until_clear(plan["STATUS"].address, plan["STATUS"].field("BUSY").mask);
      mode_unit::arm(out, plan, next);
    } else {
      ctrl_unit::arm(out, plan, swap % 2, next);
    }
    out.flush(retired, engine.bytes);
    out.broadcast();
  });
}

}  // namespace aqlprof::trace
