// One quantity of one kernel, over its dispatches.
#pragma once

#include <cstdint>
#include <limits>
#include <unordered_map>

namespace aqlprof::diff {

struct Figures {
  uint64_t collected = 0;
  uint64_t count = 0;  // of the values that are defined, which the rest cover
  double mean = std::numeric_limits<double>::quiet_NaN();
  double deviation = 0;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  // What chance does to the mean. With no degree of freedom that is unknown.
  double variance_of_mean = 0;
  uint64_t freedom = 0;
};

// A launch with a larger grid does more, and that is no noise. So only launches of one shape are compared
// with each other.
class Spread {
 public:
  void add(uint64_t shape, double value);
  void add(const Spread& other);

  Figures figures() const;

 private:
  struct Moments {
    uint64_t count = 0;
    double sum = 0;
    double squares = 0;  // of the distances from the mean
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -std::numeric_limits<double>::infinity();

    void add(const Moments& other);
  };

  uint64_t collected_ = 0;
  std::unordered_map<uint64_t, Moments> shapes_;
};

// How far two means may lie apart by chance, 19 times in 20, by Welch's test. NaN if neither has a spread.
double noise_between(const Figures& a, const Figures& b);

}  // namespace aqlprof::diff
