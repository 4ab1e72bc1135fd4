// The syntax of formulas: rocprofv3's, with conditions and more functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/metrics/quantity.h"

namespace aqlprof::metrics {

inline constexpr size_t kMaxFormulaBytes = 16384;
inline constexpr size_t kMaxNameBytes = 128;
// Of brackets in one formula, and of metrics that use metrics.
inline constexpr size_t kMaxNesting = 128;

// NAME, NAME[instance], BLOCK:event or BLOCK[instance]:event.
struct Reference {
  std::string name;
  std::optional<uint32_t> instance;
  std::optional<uint32_t> event;
  std::optional<Accumulation> accumulation;  // set inside accumulate()
};

struct Term {
  Operation operation = Operation::kConstant;  // kCounter for any reference
  double constant = 0;
  Reference reference;
  std::vector<Pick> picks;
};

// In postfix order, so that nothing after the parser needs to recurse through a formula.
using Formula = std::vector<Term>;

// Throws std::runtime_error with the cause and its position.
Formula parse_formula(std::string_view text);

bool is_name(std::string_view text);

// NAME, or NAME[3] for one channel of a counter.
bool is_definable(std::string_view text);

// SQ_ACCUM_PREV and SQ_ACCUM_PREV_HIRES add up whichever counter is in the slot before them.
std::optional<Accumulation> accumulation_named(std::string_view name);

// Decimal, or hexadecimal after 0x.
std::optional<uint32_t> parse_index(std::string_view text);

}  // namespace aqlprof::metrics
