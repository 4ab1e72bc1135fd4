#include "profiler/diff/spread.h"

#include <algorithm>
#include <cmath>

namespace aqlprof::diff {
namespace {

// The 97.5th percentile of Student's t: exact for few degrees of freedom, and then by Fisher's series.
double student_limit(double freedom) {
  constexpr double kFew[] = {12.706, 4.303, 3.182, 2.776};
  if (freedom < 5) return kFew[static_cast<int>(std::max(freedom, 1.0)) - 1];
  return 1.960 + (2.372 + (2.823 + 2.556 / freedom) / freedom) / freedom;
}

}  // namespace

void Spread::Moments::add(const Moments& other) {
  if (count > 0) {
    const auto ours = static_cast<double>(count);
    const auto theirs = static_cast<double>(other.count);
    const double gap = other.sum / theirs - sum / ours;
    squares += gap * gap * ours * theirs / (ours + theirs);
  }
  squares += other.squares;
  count += other.count;
  sum += other.sum;
  lowest = std::min(lowest, other.lowest);
  highest = std::max(highest, other.highest);
}

void Spread::add(uint64_t shape, double value) {
  ++collected_;
  if (std::isfinite(value)) shapes_[shape].add({1, value, 0, value, value});
}

void Spread::add(const Spread& other) {
  collected_ += other.collected_;
  for (const auto& [shape, moments] : other.shapes_) shapes_[shape].add(moments);
}

Figures Spread::figures() const {
  Moments all;
  double within_shapes = 0;
  for (const auto& [shape, moments] : shapes_) {
    all.add(moments);
    if (moments.lowest != moments.highest) within_shapes += moments.squares;
  }
  Figures figures{.collected = collected_, .count = all.count, .lowest = all.lowest, .highest = all.highest};
  if (all.count == 0) return figures;
  const auto count = static_cast<double>(all.count);
  figures.mean = all.sum / count;
  if (all.lowest != all.highest) figures.deviation = std::sqrt(all.squares / (count - 1));
  figures.freedom = all.count - shapes_.size();
  if (figures.freedom > 0)
    figures.variance_of_mean = within_shapes / static_cast<double>(figures.freedom) / count;
  return figures;
}

double noise_between(const Figures& a, const Figures& b) {
  if (a.freedom == 0 && b.freedom == 0) return std::numeric_limits<double>::quiet_NaN();
  if (a.freedom == 0) return noise_between(b, a);
  if (b.freedom == 0) {
    // The one without a spread is taken to have that of the other.
    const double shares = 1 + static_cast<double>(a.count) / static_cast<double>(b.count);
    return student_limit(static_cast<double>(a.freedom)) * std::sqrt(a.variance_of_mean * shares);
  }
  const double variance = a.variance_of_mean + b.variance_of_mean;
  if (variance == 0) return 0;
  const auto weight = [&](const Figures& one) {
    return std::pow(one.variance_of_mean / variance, 2) / static_cast<double>(one.freedom);
  };
  return student_limit(1 / (weight(a) + weight(b))) * std::sqrt(variance);
}

}  // namespace aqlprof::diff
