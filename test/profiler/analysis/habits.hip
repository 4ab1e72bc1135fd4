// One piece of work, done with the bad habits that the arguments name: tiny, waits, pageable and allocates.
#include "support/hip_program.h"

extern "C" int roctxRangePushA(const char*);
extern "C" int roctxRangePop();

__global__ void add_one(int* numbers) { numbers[threadIdx.x] += 1; }
__global__ void twice(int* numbers) { numbers[threadIdx.x] *= 2; }

int main(int argc, char** argv) {
  const auto has = [&](const std::string& habit) { return std::count(argv + 1, argv + argc, habit) > 0; };
  constexpr size_t kCount = 1 << 19;
  constexpr size_t kBytes = kCount * sizeof(int);
  std::vector<int> pageable(kCount);
  int* host = pageable.data();
  if (!has("pageable")) check(hipHostMalloc(&host, kBytes));
  int* numbers = nullptr;
  check(hipMalloc(&numbers, kBytes));
  check(hipMemcpy(numbers, host, kBytes, hipMemcpyHostToDevice));

  roctxRangePushA("steps");
  for (int step = 0; step < (has("tiny") ? 120 : 20); ++step) {
    add_one<<<1, 64>>>(numbers);
    if (has("waits")) check(hipDeviceSynchronize());
    if (!has("allocates")) continue;
    int* scratch = nullptr;
    check(hipMalloc(&scratch, 4096));
    check(hipFree(scratch));
  }
  roctxRangePop();

  roctxRangePushA("end");
  add_one<<<1, 64>>>(numbers);
  twice<<<1, 64>>>(numbers);
  roctxRangePop();
  twice<<<1, 64>>>(numbers);
  check(hipDeviceSynchronize());
}
