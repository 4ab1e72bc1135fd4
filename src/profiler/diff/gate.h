// The conditions of --fail-if, and what they make of a comparison.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profiler/diff/comparison.h"

namespace aqlprof::diff {

struct Condition {
  enum class Subject : uint8_t { kValue, kDifference, kPercent };

  std::string text;
  std::string name;
  bool of_totals = false;
  bool if_less = false;
  bool if_equal = false;
  bool if_greater = false;
  Subject subject = Subject::kValue;
  bool has_sign = false;
  double limit = 0;
};

// Such as `SQ_WAVES > +5%`, `total(FETCH_SIZE) >= +100` or `vgprs > 64`. Throws std::invalid_argument.
Condition parse_condition(std::string_view text);

// The values are the exit codes.
enum class Outcome : uint8_t { kPass = 0, kFail = 1, kCannotJudge = 2 };

struct Ruling {
  std::string condition;
  Outcome outcome = Outcome::kPass;
  size_t judged = 0;  // kernels
  std::vector<std::string>
      lines;  // of the kernels for which it holds, or holds but for noise, or cannot be judged
};

struct Gate {
  Outcome outcome = Outcome::kPass;  // a failure outweighs a doubt
  std::vector<Ruling> rulings;
  std::vector<std::string> doubts;
};

Gate judge(const Comparison& comparison, const std::vector<Condition>& conditions);

}  // namespace aqlprof::diff
