// Holds what a library computes on the GPU to what the CPU computes.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <type_traits>
#include <vector>

#include "support/hip_program.h"

#define SUCCEED(call) require((call) == 0, #call)

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::printf("FAILED: %s\n", what);
  std::exit(1);
}

// The tolerance is relative to values above 1.
template <typename T>
void expect(const char* what, const std::vector<T>& actual, const std::vector<T>& expected,
            double tolerance = 0) {
  require(!expected.empty() && actual.size() == expected.size(), what);
  for (size_t i = 0; i < expected.size(); ++i) {
    bool same = actual[i] == expected[i];
    if constexpr (!std::is_integral_v<T>) {
      same = std::abs(actual[i] - expected[i]) <= tolerance * std::max<double>(1, std::abs(expected[i]));
    }
    if (!same)
      std::printf("element %zu is %.17g, not %.17g\n", i, 1.0 * std::real(actual[i]),
                  1.0 * std::real(expected[i]));
    require(same, what);
  }
  std::printf("same: %s\n", what);
}

template <typename T>
void expect(const char* what, const T* on_device, const std::vector<T>& expected, double tolerance = 0) {
  expect(what, on_host(on_device, expected.size()), expected, tolerance);
}

// Whole numbers, so that sums are the same in any order.
template <typename T>
std::vector<T> numbers(size_t count, int least, int most) {
  static std::minstd_rand random;
  std::vector<T> values(count);
  for (T& value : values) value = least + static_cast<int>(random() % (most - least + 1));
  return values;
}
