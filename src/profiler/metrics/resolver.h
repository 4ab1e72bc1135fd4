// Turns formulas into steps: looks up names, expands metrics, and checks the result against the GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profiler/metrics/catalogue.h"
#include "profiler/metrics/formula.h"
#include "profiler/metrics/shape.h"

namespace aqlprof::metrics {

// Values that one resolver's steps may compute for each dispatch.
inline constexpr size_t kMaxExpansion = 1000000;

// Throws for SQ_ACCUM_PREV: inside a formula, nothing says which counter would be in the slot before it.
void check_not_accumulator(const Reference& reference);

// Each metric is expanded once, however often it is used.
class Resolver {
 public:
  explicit Resolver(const Catalogue& catalogue) : catalogue_(catalogue) {}

  // Adds the definition's steps, and returns the one that holds the result.
  uint32_t add(const Definition& definition);

  // For a resolver's one and only formula. Its total is the formula of the sums of the names in it.
  Quantity resolve(const Formula& formula);

 private:
  struct Expanded {
    uint32_t step;
    size_t levels;  // of metrics, from this one down
  };
  struct Shape {
    Places places;
    bool adds_up = true;  // false for ratios and the like, whose sum means nothing
  };
  // Part of a typed formula.
  struct Operand {
    uint32_t values;
    std::optional<uint32_t> total;  // none if it is the sum of the values
    std::string unpaired;           // if not empty, why there is only the total
    size_t ratios = 0;              // that a name in it adds up
  };

  uint32_t add(const Formula& formula);
  uint32_t add_term(const Term& term, const std::vector<uint32_t>& operands, bool is_alone);
  Operand add_typed(const Term& term, const std::vector<Operand>& operands, bool is_alone);
  uint32_t total_of(const Operand& operand);

  uint32_t add_reference(const Reference& reference);
  uint32_t add_property(const std::string& name);
  uint32_t add_metric(const Definition& metric);
  uint32_t add_counter(const Reference& reference, const std::string& block_name, uint32_t event);
  uint32_t add_arithmetic(Operation operation, const std::vector<uint32_t>& operands);
  uint32_t add_step(Step step, Shape shape, size_t cost);
  void add_caveat(const std::string& text);

  const Catalogue& catalogue_;
  Quantity quantity_;
  std::vector<Shape> shapes_;  // of each step
  std::map<Counter, uint32_t> counter_steps_;
  std::map<uint32_t, uint32_t> sums_;  // by the step that is summed
  std::map<std::string, Expanded> expanded_;
  std::vector<std::string> open_;  // the metrics being expanded, outermost first
  size_t levels_ = 0;              // the most that the current formula's metrics have
  size_t expansion_ = 0;
};

}  // namespace aqlprof::metrics
