#include "profiler/analysis/products.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>
#include <tuple>

#include "base/words.h"
#include "library/hw/target.h"

namespace aqlprof::analysis {
namespace {

std::string letters_and_digits(std::string_view text) {
  std::string kept = lower_case(text);
  std::erase_if(kept, [](unsigned char c) { return std::isalnum(c) == 0; });
  return kept;
}

}  // namespace

Constants ratings_of(const MeasuredGpu& gpu, const std::vector<ProductRule>& products) {
  const metrics::Topology& actual = gpu.catalogue.gpu().topology();
  const std::string name = letters_and_digits(gpu.description.product);
  Constants ratings{{"reported_bandwidth", gpu.description.bandwidth}};
  std::optional<std::tuple<size_t, double>> best;
  for (const ProductRule& rule : products) {
    const auto product = hw::find_product(rule.name);
    if (product->target.name != actual.target) continue;
    const std::string model = letters_and_digits(rule.name);
    const double share = static_cast<double>(actual.xcc_count) / product->topology.xccs;
    const std::tuple likeness(name.find(model) != std::string::npos ? model.size() : 0,
                              -std::abs(product->topology.compute_units * share - actual.cu_count));
    if (best && likeness <= *best) continue;
    best = likeness;
    ratings["product_clock"] = rule.clock;
    ratings["product_bandwidth"] = rule.bandwidth * share;
  }
  return ratings;
}

}  // namespace aqlprof::analysis
