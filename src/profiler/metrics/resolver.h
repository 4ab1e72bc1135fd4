// Turns formulas into steps: looks up names, expands metrics, and checks the result against the GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "profiler/metrics/catalogue.h"
#include "profiler/metrics/formula.h"
#include "profiler/metrics/shape.h"

namespace aqlprof::metrics {

// Values that one resolver's steps may compute for each dispatch.
inline constexpr size_t kMaxExpansion = 1000000;

// Each metric is expanded once, however often it is used.
class Resolver {
 public:
  explicit Resolver(const Catalogue& catalogue) : catalogue_(catalogue) {}

  // Both add steps, and return the one that holds the result.
  uint32_t add(const Formula& formula);
  uint32_t add(const Definition& definition);

  // The inputs and steps so far.
  Quantity take() { return std::move(quantity_); }

 private:
  struct Expanded {
    uint32_t step;
    size_t levels;  // of metrics, from this one down
  };

  uint32_t add_reference(const Reference& reference);
  uint32_t add_metric(const Definition& metric);
  uint32_t add_counter(const Reference& reference, const std::string& block_name, uint32_t event);
  uint32_t add_step(Step step, Places places, size_t cost);

  const Catalogue& catalogue_;
  Quantity quantity_;
  std::vector<Places> places_;  // of each step
  std::map<Counter, uint32_t> counter_steps_;
  std::map<const Definition*, Expanded> expanded_;
  std::vector<const Definition*> open_;  // the metrics being expanded, outermost first
  size_t levels_ = 0;                    // the most that the current formula's metrics have
  size_t expansion_ = 0;
};

}  // namespace aqlprof::metrics
