// The counts that follow from which waves ran, and from which instructions they executed.
#pragma once

#include <cstdint>

#include "simulator/execute/events.h"
#include "simulator/model/stats.h"

namespace aqlprof::sim::model {

void count_wave(const execute::Workgroup& workgroup, uint32_t wave, Counts& counts);

// `halves` is 2 where RDNA issues both halves of a wave of 64, and else 1.
void count_instruction(const execute::Step& step, uint32_t halves, Counts& counts);

// Sets the stats that are sums of others, once a workgroup has ended.
void add_up(Counts& counts, uint32_t wave_size);

}  // namespace aqlprof::sim::model
