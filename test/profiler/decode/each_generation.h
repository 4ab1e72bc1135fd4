#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ostream>

#include "profiler/decode/traces.h"

namespace aqlprof::decode {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

inline void PrintTo(Generation generation, std::ostream* out) { *out << name_of(generation); }

// A fixture whose `trace` holds a header.
struct EachGeneration : testing::TestWithParam<Generation> {
  Trace trace{GetParam()};
};

}  // namespace aqlprof::decode
