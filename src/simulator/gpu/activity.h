// What one dispatch adds to a counter. No kernel is executed, so apart from SQ_WAVES this is made up.
#pragma once

#include <cstdint>

#include "simulator/gpu/blocks.h"
#include "simulator/gpu/floorplan.h"

namespace aqlprof::sim::gpu {

// False for an instance that the chip lacks, which reads 0.
bool is_present(const Floorplan& plan, const Block& block, const Place& place);

// For SQ_WAVES, the waves that ran at that place. For any other event, `waves` plus a number whose
// hexadecimal digits say who counted: BB'EEEXSAII for block id + 1, event, XCC, engine, array, and
// instance + 4 * WGP.
uint64_t activity(const Floorplan& plan, const Block& block, uint32_t event, const Place& place,
                  uint64_t waves);

// An accumulating SQ event adds this many times what the counter before it adds. 0 for other events.
uint64_t accumulation_factor(const Target& target, const Block& block, uint32_t event);

}  // namespace aqlprof::sim::gpu
