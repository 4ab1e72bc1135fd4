// A plan -> the streams that start and stop a trace, and that poll and swap its buffers.
#pragma once

#include "library/pm4/writer.h"
#include "library/trace/plan.h"

namespace aqlprof::trace {

void write_start(pm4::Writer& out, const Plan& plan, const Buffers& buffers);
void write_stop(pm4::Writer& out, const Plan& plan, const Buffers& buffers);

// Stores whether the engine has filled a buffer.
void write_query(pm4::Writer& out, const Plan& plan, const Buffers& buffers, const Engine& engine);
// After `swap` earlier swaps: retires the full buffer, and arms the one after that now in use.
void write_swap(pm4::Writer& out, const Plan& plan, const Buffers& buffers, const Engine& engine,
                uint32_t swap);

}  // namespace aqlprof::trace
