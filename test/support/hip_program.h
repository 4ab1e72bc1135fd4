// What the tests' HIP programs have in common. They know nothing of the simulator.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

inline void check(hipError_t error) {
  if (error == hipSuccess) return;
  std::printf("%s\n", hipGetErrorName(error));
  std::exit(1);
}

// Zeros, on the GPU.
template <typename T = int>
T* zeros(size_t count) {
  T* values = nullptr;
  check(hipMalloc(&values, count * sizeof(T)));
  check(hipMemset(values, 0, count * sizeof(T)));
  return values;
}

template <typename T>
T* on_gpu(const std::vector<T>& values) {
  T* copy = zeros<T>(values.size());
  check(hipMemcpy(copy, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
  return copy;
}

template <typename T>
std::vector<T> on_host(const T* values, size_t count) {
  std::vector<T> copy(count);
  check(hipMemcpy(copy.data(), values, count * sizeof(T), hipMemcpyDeviceToHost));
  return copy;
}

struct Case {
  const char* name;
  void (*run)();
};

// Runs the cases that the arguments name, or else all.
template <size_t kCount>
int run_cases(const Case (&cases)[kCount], int argc, char** argv) {
  for (const Case& one : cases) {
    if (argc > 1 && std::find(argv + 1, argv + argc, std::string(one.name)) == argv + argc) continue;
    one.run();
    check(hipGetLastError());
    check(hipDeviceSynchronize());
  }
  return 0;
}
