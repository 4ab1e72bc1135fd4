// A plan -> the PM4 commands that start and stop its stream. Every XCC runs all of them.
#pragma once

#include "library/pm4/writer.h"
#include "library/stream/plan.h"

namespace aqlprof::stream {

void write_start(pm4::Writer& out, const Plan& plan);
void write_stop(pm4::Writer& out, const Plan& plan);

}  // namespace aqlprof::stream
