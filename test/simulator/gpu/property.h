// RapidCheck properties, seeded so that every run is the same.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <string>

#include "simulator/gpu/client.h"

namespace aqlprof::sim::gpu {

// RC_PARAMS="seed=7 max_success=10000" in the environment overrides the seed and the number of cases.
template <typename Property>
void check_property(Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=300", 0);
  EXPECT_TRUE(rc::check(property));
}

// Any number from `least` to `most`, however early in the run.
inline uint32_t pick(uint32_t least, uint32_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

// Any supported target, with any number of XCCs, engines and arrays that its family can have.
inline Silicon pick_chip(bool harvested) {
  const std::vector<std::string> targets = supported_targets();
  const std::string& target = targets[pick(0, targets.size() - 1)];
  const bool gfx9 = find_target(target).generation == Generation::kGfx9;
  const uint32_t xccs = typical(target).xccs > 1 ? pick(1, 8) : 1;
  const uint32_t engines = pick(1, xccs > 1 ? 4 : 8);
  const uint32_t arrays = gfx9 ? 1 : pick(1, 2);
  const uint32_t processors = pick(1, gfx9 ? 16 : 8);
  const uint32_t cus = gfx9 ? 1 : 2;
  Silicon silicon = uniform(target, xccs, engines, arrays, (1U << processors * cus) - 1);
  for (uint32_t& mask : silicon.cu_masks) {
    for (uint32_t fuses = harvested ? pick(0, 2) : 0; fuses > 0; --fuses) {
      const uint32_t rest = mask & ~(((1U << cus) - 1) << pick(0, processors - 1) * cus);
      if (rest != 0) mask = rest;
    }
  }
  RC_LOG() << silicon << "\n";
  return silicon;
}

}  // namespace aqlprof::sim::gpu
