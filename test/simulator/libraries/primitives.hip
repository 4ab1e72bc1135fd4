// rocPRIM, beside the standard library's algorithms.
#include <hip/hip_runtime.h>

#include <cstdint>
#include <numeric>
#include <rocprim/rocprim.hpp>

#include "compare.h"

// Many workgroups, the last of them not full.
constexpr unsigned kCount = 30'011;

// Each algorithm is called once to say how much storage it needs, and again to run.
#define RUN(algorithm, ...)                                            \
  do {                                                                 \
    size_t bytes = 0;                                                  \
    check(rocprim::algorithm(nullptr, bytes, __VA_ARGS__));            \
    check(rocprim::algorithm(zeros<char>(bytes), bytes, __VA_ARGS__)); \
  } while (false)

template <typename T>
void expect_counted(const char* what, const T* values, const unsigned* count,
                    const std::vector<T>& expected) {
  expect(what, on_host(values, on_host(count, 1)[0]), expected);
}

template <typename T>
void sum_and_scan() {
  const std::vector<T> values = numbers<T>(kCount, -50, 60);
  T* in = on_gpu(values);
  T* out = zeros<T>(kCount);
  std::vector<T> sums(kCount);
  std::partial_sum(values.begin(), values.end(), sums.begin());
  RUN(reduce, in, out, kCount);
  expect("reduce", out, {sums.back()});
  RUN(inclusive_scan, in, out, kCount);
  expect("inclusive_scan", out, sums);
}

void scans() {
  sum_and_scan<int>();
  sum_and_scan<double>();

  const std::vector<float> values = numbers<float>(kCount, 0, 1'000'000);
  std::vector<float> expected(kCount);
  float* out = zeros<float>(kCount);
  std::exclusive_scan(values.begin(), values.end(), expected.begin(), -1.0F, rocprim::maximum<float>());
  RUN(exclusive_scan, on_gpu(values), out, -1.0F, kCount, rocprim::maximum<float>());
  expect("exclusive_scan", out, expected);
  std::adjacent_difference(values.begin(), values.end(), expected.begin());
  RUN(adjacent_difference, on_gpu(values), out, kCount);
  expect("adjacent_difference", out, expected);
}

struct IsOdd {
  __host__ __device__ bool operator()(short value) const { return value % 2 != 0; }
};

void selections() {
  const std::vector<short> values = numbers<short>(kCount, 0, 4);
  short* in = on_gpu(values);
  short* out = zeros<short>(kCount);
  unsigned* count = zeros<unsigned>(1);
  std::vector<short> expected;
  std::copy_if(values.begin(), values.end(), std::back_inserter(expected), IsOdd());
  RUN(select, in, out, count, kCount, IsOdd());
  expect_counted("select", out, count, expected);
  std::remove_copy_if(values.rbegin(), values.rend(), std::back_inserter(expected), IsOdd());
  RUN(partition, in, out, count, kCount, IsOdd());
  expect("partition", out, expected);

  expected.clear();
  std::vector<int> lengths;
  for (const short value : values) {
    if (expected.empty() || expected.back() != value) {
      expected.push_back(value);
      lengths.push_back(0);
    }
    ++lengths.back();
  }
  RUN(unique, in, out, count, kCount);
  expect_counted("unique", out, count, expected);
  int* found = zeros(kCount);
  RUN(run_length_encode, in, kCount, out, found, count);
  expect_counted("run_length_encode", found, count, lengths);
}

void sorts() {
  const std::vector<int> keys = numbers<int>(kCount, -100'000, 100'000);
  std::vector<int> order(kCount), sorted = keys;
  std::iota(order.begin(), order.end(), 0);
  int* positions = on_gpu(order);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] < keys[b]; });
  std::sort(sorted.begin(), sorted.end());
  int* in = on_gpu(keys);
  int* out = zeros(2 * kCount);
  int* moved = zeros(kCount);
  RUN(radix_sort_pairs, in, out, positions, moved, kCount);
  expect("radix_sort_pairs", moved, order);
  RUN(merge_sort, in, moved, kCount);
  expect("merge_sort", moved, sorted);

  std::vector<int> expected;
  std::merge(sorted.begin(), sorted.end(), sorted.begin(), sorted.end(), std::back_inserter(expected));
  // rocPRIM 5.3 writes past the storage that it asks for here, which the simulator would report.
  size_t ample = 1 << 16;
  check(rocprim::merge(zeros<char>(ample), ample, moved, moved, out, kCount, kCount));
  expect("merge", out, expected);
  expected.clear();
  for (const int key : keys)
    expected.push_back(std::lower_bound(sorted.begin(), sorted.end(), key) - sorted.begin());
  RUN(lower_bound, moved, in, out, kCount, kCount);
  expect("lower_bound", out, expected);
}

void segments() {
  const std::vector<int> starts{0, 1, 1, 70, 1000, 9000, kCount};
  const unsigned count = starts.size() - 1;
  const std::vector<int> values = numbers<int>(kCount, 0, 99);
  std::vector<int> sums, scanned(kCount), bins(10);
  for (unsigned i = 0; i < count; ++i) {
    sums.push_back(std::accumulate(values.begin() + starts[i], values.begin() + starts[i + 1], 0));
    std::partial_sum(values.begin() + starts[i], values.begin() + starts[i + 1], scanned.begin() + starts[i]);
  }
  for (const int value : values) ++bins[value / 10];
  int* in = on_gpu(values);
  int* out = zeros(kCount);
  int* bounds = on_gpu(starts);
  RUN(segmented_reduce, in, out, count, bounds, bounds + 1);
  expect("segmented_reduce", out, sums);
  RUN(segmented_inclusive_scan, in, out, count, bounds, bounds + 1);
  expect("segmented_inclusive_scan", out, scanned);
  RUN(histogram_even, in, kCount, out, 11, 0, 100);
  expect("histogram_even", out, bins);
}

const Case kCases[] = {
    {"scans", scans}, {"selections", selections}, {"sorts", sorts}, {"segments", segments}};

int main(int argc, char** argv) { return run_cases(kCases, argc, argv); }
