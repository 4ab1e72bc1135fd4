#include "library/trace/packets.h"

#include "library/trace/unit.h"

namespace aqlprof::trace {

void write_start(pm4::Writer& out, const Plan& plan, const Buffers& buffers) {
  unit_of(plan.chip()).start(out, plan, buffers);
}

void write_stop(pm4::Writer& out, const Plan& plan, const Buffers& buffers) {
  unit_of(plan.chip()).stop(out, plan, buffers);
  if (!plan.chip().has(hw::kUnflushedTraceStatus)) out.flush(buffers.records, plan.record_bytes());
  out.wait_idle();
}

// Neither of these waits for idle: they run while the traced kernel does.
void write_query(pm4::Writer& out, const Plan& plan, const Buffers& buffers, const Engine& engine) {
  const uint64_t record = buffers.record(engine.number);
  out.on_xcc(engine.xcc, [&] {
    out.select(engine.index);
    unit_of(plan.chip()).query(out, plan, record);
    out.flush(record, sizeof(StatusRecord));
    out.broadcast();
  });
}

void write_swap(pm4::Writer& out, const Plan& plan, const Buffers& buffers, const Engine& engine,
                uint32_t swap) {
  const Unit& unit = unit_of(plan.chip());
  const uint64_t retired = buffers.data[swap % buffers.data.size()];
  const uint64_t next = buffers.data[(swap + 2) % buffers.data.size()];
  out.on_xcc(engine.xcc, [&] {
    out.select(engine.index);
    unit.rearm(out, plan, swap % unit.register_sets, next);
    out.flush(retired, engine.bytes);
    out.broadcast();
  });
}

}  // namespace aqlprof::trace
