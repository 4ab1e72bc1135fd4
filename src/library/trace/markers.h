// Markers: register writes that the trace unit records, and that tell a decoder about the run.
#pragma once

#include <cstdint>

#include "library/pm4/writer.h"
#include "library/trace/plan.h"

namespace aqlprof::trace {

struct CodeObject {
  uint64_t id, address, bytes;
  bool unloaded, loaded_before_start;
};

// One word of the caller's, with a type of four bits.
void write_marker(pm4::Writer& out, uint32_t type, uint32_t word);
void write_code_object(pm4::Writer& out, const CodeObject& object);

// Says who wrote the trace, and how fast its clock and its counters run.
void write_signature(pm4::Writer& out, const Plan& plan);
// Relates each traced XCC's cycles to real time. `field` is where in its record the clock is kept.
void write_clocks(pm4::Writer& out, const Plan& plan, const Buffers& buffers, size_t field);

// The eight bytes that go before an engine's data, or 0 if the chip has none.
uint64_t prefix(const Plan& plan, const Engine& engine);

}  // namespace aqlprof::trace
