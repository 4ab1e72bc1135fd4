// Right programs, which print what they compute: right CASE...
#include <hip/hip_runtime.h>
// It needs the first.
#include <hip/hip_cooperative_groups.h>

#include <numeric>

#include "support/hip_program.h"

void print_sum(const int* values, size_t count) {
  const std::vector<int> copy = on_host(values, count);
  std::printf("%ld\n", std::accumulate(copy.begin(), copy.end(), 0L));
}

// The runtime's own kernels, with sizes and offsets that suit no word.
void fill_and_copy() {
  char* from = zeros<char>(4096);
  char* to = zeros<char>(1001);
  check(hipMemset(from + 3, 5, 4093));
  check(hipMemcpy(to, from + 1, 1001, hipMemcpyDeviceToDevice));
  const std::vector<char> bytes = on_host(to, 1001);
  std::printf("%d\n", std::accumulate(bytes.begin(), bytes.end(), 0));
}

__global__ void greet() {
  const unsigned item = threadIdx.x;
  if (item == 65) printf("%s from %u, %.2f\n", "hello", item, 0.25);
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void recurse(int* out) { out[threadIdx.x] = fibonacci(threadIdx.x); }

__constant__ int factor;
__device__ int total;

__global__ void add_factor() { atomicAdd(&total, factor); }

void use_variables() {
  int value = 3;
  check(hipMemcpyToSymbol(HIP_SYMBOL(factor), &value, sizeof value));
  add_factor<<<3, 100>>>();
  check(hipMemcpyFromSymbol(&value, HIP_SYMBOL(total), sizeof value));
  std::printf("%d\n", value);
}

// The last workgroup to finish adds up what all have found.
__global__ void reduce(int* parts, unsigned* finished, int* sum) {
  extern __shared__ int values[];
  __shared__ bool is_last;
  values[threadIdx.x] = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) values[threadIdx.x] += values[threadIdx.x + half];
  }
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = values[0];
    __threadfence();
    is_last = atomicAdd(finished, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x >= blockDim.x - gridDim.x) atomicAdd(sum, parts[blockDim.x - 1 - threadIdx.x]);
}

// Each workgroup waits for the one after it.
__global__ void relay(int* values, int* ready) {
  if (blockIdx.x + 1 < gridDim.x) {
    while (__atomic_load_n(&ready[blockIdx.x + 1], __ATOMIC_ACQUIRE) == 0) {
    }
  }
  values[blockIdx.x] = values[blockIdx.x + 1] + 1;
  __atomic_store_n(&ready[blockIdx.x], 1, __ATOMIC_RELEASE);
}

__global__ void count_under_lock(int* lock, int* count) {
  if (threadIdx.x % 64 != 0) return;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *count += 1;
  __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
}

__global__ void rotate_grid(int* first, int* second) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  first[i] = i;
  cooperative_groups::this_grid().sync();
  second[i] = first[(i + 200) % (gridDim.x * blockDim.x)];
}

void cooperate() {
  int* first = zeros(512);
  int* second = zeros(512);
  void* arguments[] = {&first, &second};
  check(hipLaunchCooperativeKernel(reinterpret_cast<void*>(rotate_grid), 4, 128, arguments, 0, nullptr));
  print_sum(second, 512);
}

__global__ void answer_host(volatile int* words) {
  words[0] = 1;
  while (words[1] == 0) {
  }
  words[2] = 2 * words[1];
}

void talk_to_host() {
  int* pinned = nullptr;
  check(hipHostMalloc(&pinned, 3 * sizeof(int)));
  volatile int* words = pinned;
  words[0] = words[1] = 0;
  answer_host<<<1, 1>>>(words);
  while (words[0] == 0) {
  }
  words[1] = 21;
  check(hipDeviceSynchronize());
  std::printf("%d\n", words[2]);
  check(hipHostFree(pinned));
}

// More than the GPU has, in all.
void allocate_and_free() {
  for (int round = 0; round < 8; ++round) {
    void* memory = nullptr;
    check(hipMalloc(&memory, 100 << 20));
    check(hipFree(memory));
  }
  std::puts("freed");
}

const Case kCases[] = {
    {"copy", fill_and_copy},
    {"printf", [] { greet<<<1, 128>>>(); }},
    {"recursion",
     [] {
       int* out = zeros(11);
       recurse<<<1, 11>>>(out);
       print_sum(out, 11);
     }},
    {"variables", use_variables},
    {"reduction",
     [] {
       int* sum = zeros(1);
       reduce<<<8, 256, 256 * sizeof(int)>>>(zeros(8), zeros<unsigned>(1), sum);
       print_sum(sum, 1);
     }},
    {"relay",
     [] {
       int* values = zeros(21);
       relay<<<20, 1>>>(values, zeros(20));
       print_sum(values, 1);
     }},
    {"lock",
     [] {
       int* count = zeros(1);
       count_under_lock<<<5, 256>>>(zeros(1), count);
       print_sum(count, 1);
     }},
    {"cooperative", cooperate},
    {"host", talk_to_host},
    {"free", allocate_and_free},
};

int main(int argc, char** argv) { return run_cases(kCases, argc, argv); }
