#include "profiler/diff/spread.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace aqlprof::diff {
namespace {

Figures of_one_shape(std::initializer_list<double> values) {
  Spread spread;
  for (const double value : values) spread.add(0, value);
  return spread.figures();
}

TEST(Spread, GivesWelchsInterval) {
  const Figures five = of_one_shape({1, 2, 3, 4, 5, std::nan("")});
  EXPECT_EQ(five.collected, 6);
  EXPECT_EQ(five.mean, 3);
  EXPECT_DOUBLE_EQ(five.deviation, std::sqrt(2.5));
  // A standard error of 1, and Student's t for 8 degrees of freedom.
  EXPECT_NEAR(noise_between(five, five), 2.306, 0.001);
  EXPECT_NEAR(noise_between(of_one_shape({9}), five), 2.776 * std::sqrt(3), 0.001);
  EXPECT_EQ(noise_between(of_one_shape({0.1, 0.1, 0.1}), of_one_shape({0.7, 0.7, 0.7})), 0);
  EXPECT_TRUE(std::isnan(noise_between(of_one_shape({1}), of_one_shape({2}))));
}

TEST(Spread, LaunchesOfOtherShapesAreNoNoise) {
  Spread spread;
  for (const uint64_t grid : {1, 100, 1, 100}) spread.add(grid, static_cast<double>(grid));
  EXPECT_GT(spread.figures().deviation, 50);
  EXPECT_EQ(noise_between(spread.figures(), spread.figures()), 0);
}

TEST(Spread, ChanceIsCalledAChangeOnceInTwenty) {
  std::mt19937 random(1);
  std::normal_distribution<double> time(100, 10);
  int changes = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Spread sides[2];
    for (int i = 0; i < 24; ++i) sides[i % 2].add(i % 3, 1000 * (i % 3) + time(random));
    const Figures before = sides[0].figures();
    const Figures after = sides[1].figures();
    changes += std::abs(after.mean - before.mean) > noise_between(before, after) ? 1 : 0;
  }
  EXPECT_NEAR(changes, 100, 30);
}

}  // namespace
}  // namespace aqlprof::diff
