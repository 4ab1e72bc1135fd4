// rocRAND, beside its own engines on the CPU.
#include <hip/hip_runtime.h>

#define FQUALIFIERS __forceinline__ __host__ __device__
#include <rocrand/rocrand.h>
#include <rocrand/rocrand_kernel.h>
#include <rocrand/rocrand_sobol32_precomputed.h>

#include <numeric>

#include "compare.h"

constexpr unsigned long long kSeed = 0x1234'5678'9abc;
constexpr unsigned kCount = 1 << 12;

rocrand_generator new_generator(rocrand_rng_type type) {
  rocrand_generator generator;
  SUCCEED(rocrand_create_generator(&generator, type));
  if (type < ROCRAND_RNG_QUASI_DEFAULT) SUCCEED(rocrand_set_seed(generator, kSeed));
  return generator;
}

// `number` takes a position in the output.
template <typename Number>
void expect_bits(const char* what, rocrand_generator generator, Number number) {
  std::vector<unsigned> expected(kCount);
  for (unsigned i = 0; i < kCount; ++i) expected[i] = number(i);
  unsigned* bits = zeros<unsigned>(kCount);
  SUCCEED(rocrand_generate(generator, bits, kCount));
  expect(what, bits, expected);
}

template <typename State>
unsigned first_of_subsequence(unsigned subsequence) {
  State state;
  rocrand_init(kSeed, subsequence, 0, &state);
  return rocrand(&state);
}

// Seeding all of xorwow's engines takes the simulator too long for a test.
void generators() {
  expect_bits("mrg32k3a", new_generator(ROCRAND_RNG_PSEUDO_MRG32K3A),
              first_of_subsequence<rocrand_state_mrg32k3a>);
  rocrand_state_philox4x32_10 philox;
  rocrand_init(kSeed, 0, 0, &philox);
  expect_bits("philox", new_generator(ROCRAND_RNG_PSEUDO_PHILOX4_32_10),
              [&](unsigned) { return rocrand(&philox); });

  const rocrand_generator sobol = new_generator(ROCRAND_RNG_QUASI_SOBOL32);
  SUCCEED(rocrand_set_quasi_random_generator_dimensions(sobol, 4));
  expect_bits("sobol32", sobol, [](unsigned i) {
    rocrand_state_sobol32 state;
    rocrand_init(&h_sobol32_direction_vectors[32 * (i / (kCount / 4))], i % (kCount / 4), &state);
    return rocrand(&state);
  });
}

// These have no twin on the CPU, so they are held to their mean and deviation, within 5 standard errors.
template <typename T, typename Generate>
void expect_moments(const char* what, double mean, double deviation, Generate generate) {
  T* on_device = zeros<T>(kCount);
  SUCCEED(generate(on_device));
  double sum = 0, squares = 0;
  for (const T value : on_host(on_device, kCount)) {
    const double score = (static_cast<double>(value) - mean) / deviation;
    sum += score;
    squares += score * score;
  }
  expect(what, std::vector{sum / kCount, std::sqrt(squares / kCount)}, {0, 1}, 5 / std::sqrt(kCount));
}

void distributions() {
  const double flat = 1 / std::sqrt(12);
  const double log_mean = std::exp(0.125 / 4), log_deviation = log_mean * std::sqrt(std::expm1(0.0625));
  for (const rocrand_rng_type type :
       {ROCRAND_RNG_PSEUDO_MTGP32, ROCRAND_RNG_PSEUDO_PHILOX4_32_10, ROCRAND_RNG_QUASI_SOBOL32}) {
    const rocrand_generator g = new_generator(type);
    expect_moments<unsigned char>("bytes", 127.5, 256 * flat,
                                  [&](auto* to) { return rocrand_generate_char(g, to, kCount); });
    expect_moments<float>("uniform", 0.5, flat,
                          [&](auto* to) { return rocrand_generate_uniform(g, to, kCount); });
    expect_moments<double>("uniform double", 0.5, flat,
                           [&](auto* to) { return rocrand_generate_uniform_double(g, to, kCount); });
    expect_moments<half>("uniform half", 0.5, flat,
                         [&](auto* to) { return rocrand_generate_uniform_half(g, to, kCount); });
    expect_moments<float>("normal", 3, 2,
                          [&](auto* to) { return rocrand_generate_normal(g, to, kCount, 3, 2); });
    expect_moments<double>("normal double", 3, 2,
                           [&](auto* to) { return rocrand_generate_normal_double(g, to, kCount, 3, 2); });
    expect_moments<float>("log-normal", log_mean, log_deviation,
                          [&](auto* to) { return rocrand_generate_log_normal(g, to, kCount, 0, 0.25); });
    expect_moments<unsigned>("poisson", 100, 10,
                             [&](auto* to) { return rocrand_generate_poisson(g, to, kCount, 100); });
  }
}

constexpr unsigned kItems = 256, kDraws = 7;

template <typename State>
__host__ __device__ void draw(unsigned item, double* to) {
  State state;
  rocrand_init(kSeed, item, 5 * item, &state);
  to[0] = rocrand_uniform(&state);
  to[1] = rocrand_uniform_double(&state);
  to[2] = rocrand_normal(&state);
  to[3] = rocrand_normal_double(&state);
  to[4] = rocrand_log_normal(&state, 1.0F, 0.5F);
  to[5] = rocrand_log_normal_double(&state, 1.0, 0.5);
  to[6] = rocrand_poisson(&state, item % 2 == 0 ? 9 : 200);
}

template <typename State>
__global__ void draw_all(double* to) {
  draw<State>(threadIdx.x, to + kDraws * threadIdx.x);
}

template <typename State>
void expect_draws(const char* what) {
  std::vector<double> expected(kItems * kDraws);
  for (unsigned item = 0; item < kItems; ++item) draw<State>(item, &expected[kDraws * item]);
  double* drawn = zeros<double>(expected.size());
  draw_all<State><<<1, kItems>>>(drawn);
  expect(what, drawn, expected, 1e-5);
}

void in_kernels() {
  expect_draws<rocrand_state_xorwow>("xorwow's distributions");
  expect_draws<rocrand_state_mrg32k3a>("mrg32k3a's distributions");
  expect_draws<rocrand_state_philox4x32_10>("philox's distributions");
}

const Case kCases[] = {
    {"generators", generators}, {"distributions", distributions}, {"in_kernels", in_kernels}};

int main(int argc, char** argv) { return run_cases(kCases, argc, argv); }
