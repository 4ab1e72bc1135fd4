// The register sequences of the two designs of trace unit.
#pragma once

#include "library/pm4/writer.h"
#include "library/trace/plan.h"

namespace aqlprof::trace {

// gfx9: driven by SQ_THREAD_TRACE_MODE.
namespace mode_unit {
void start(pm4::Writer& out, const Plan& plan, const Buffers& buffers);
void stop(pm4::Writer& out, const Plan& plan, const Buffers& buffers);
// Names the buffer that the selected engine takes up when its present one is full.
void arm(pm4::Writer& out, const Plan& plan, uint64_t address);
}  // namespace mode_unit

// gfx10 and later: driven by SQ_THREAD_TRACE_CTRL, with two sets of buffer registers.
namespace ctrl_unit {
void start(pm4::Writer& out, const Plan& plan, const Buffers& buffers);
void stop(pm4::Writer& out, const Plan& plan, const Buffers& buffers);
void arm(pm4::Writer& out, const Plan& plan, uint32_t set, uint64_t address);
}  // namespace ctrl_unit

}  // namespace aqlprof::trace
