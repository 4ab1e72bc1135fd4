// Takes requests from names to values, with made-up samples in place of a GPU.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "profiler/metrics/evaluator.h"
#include "profiler/metrics/planner.h"

namespace aqlprof::metrics {

inline const Catalogue& catalogue_of(const std::string& target) {
  static std::map<std::string, Catalogue> catalogues;
  return catalogues.try_emplace(target, typical_topology(target)).first->second;
}

// Throws if the library refuses a pass.
inline std::vector<Sample> samples_of(const Catalogue& catalogue, const Plan& plan) {
  std::vector<Sample> layout;
  for (uint32_t pass = 0; pass < plan.passes.size(); ++pass) {
    for (const Sample& sample : catalogue.gpu().samples(plan.passes[pass].events)) {
      layout.push_back({sample.event, sample.place, pass});
    }
  }
  return layout;
}

template <class Reading>
Evaluator evaluated(std::span<const Quantity> quantities, std::span<const Sample> layout, Reading reading) {
  std::vector<uint64_t> values;
  values.reserve(layout.size());
  for (const Sample& sample : layout) values.push_back(reading(sample));
  Evaluator evaluator(quantities, layout);
  evaluator.evaluate(values);
  return evaluator;
}

template <class Reading>
Evaluator evaluated(const Catalogue& catalogue, std::span<const Quantity> quantities, Reading reading) {
  return evaluated(quantities, samples_of(catalogue, plan_passes(catalogue, quantities)), reading);
}

template <class Work>
std::string error_of(Work work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "no error";
}

inline std::string repeated(const std::string& text, size_t times) {
  std::string result;
  for (size_t i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace aqlprof::metrics
