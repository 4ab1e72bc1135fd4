// Programs with a bug each: wrong CASE. The tests find the lines at fault by their comments.
#include <unistd.h>

#include <cassert>
#include <csignal>

#include "support/hip_program.h"

template <typename T>
__global__ void fill(T* values, int first, int last) {
  const int i = first + blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= last) values[i] = 1;  // fill
}

// Each is followed by another allocation, into which a GPU would write.
template <typename T>
void fill_range(size_t count, int first, int last) {
  T* values = zeros<T>(count);
  zeros<T>(count);
  fill<<<5, 256>>>(values, first, last);
}

void use_after_free() {
  int* values = zeros(100);
  check(hipFree(values));
  zeros(100);
  fill<<<1, 64>>>(values, 2, 99);
}

void overrun_pinned() {
  int* values = nullptr;
  check(hipHostMalloc(&values, 10 * sizeof(int)));
  fill<<<1, 64>>>(values, 0, 10);
}

__global__ void shift_in_lds(int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x + 1];  // lds
}

__global__ void index_privately(int* out, int step) {
  int table[100];
  for (int i = 0; i < 100; ++i) table[i] = out[i];
  out[threadIdx.x] = table[threadIdx.x * step];  // scratch
}

__global__ void skip_the_wait(int* values) {
  int value;
  asm volatile("global_load_dword %0, %1, off" : "=v"(value) : "v"(values));  // load
  asm volatile("v_not_b32 %0, %0" : "+v"(value));                             // use
  values[1] = value;
}

__global__ void insist(int limit) {
  assert(threadIdx.x < limit);  // assert
}

__global__ void wait_for_nobody(int* flag) {
  while (atomicAdd(flag, 0) == 0) continue;  // deadlock
}

__global__ void count_for_ever(volatile int* count) {
  for (;;) *count = *count + 1;  // endless
}

void interrupt_endless_kernel() {
  int* count = nullptr;
  check(hipHostMalloc(&count, sizeof(int)));
  *count = 0;
  count_for_ever<<<1, 1>>>(count);
  while (*static_cast<volatile int*>(count) == 0) usleep(1000);
  kill(getpid(), SIGINT);
}

__global__ void use_semaphore() {
  asm volatile("ds_gws_sema_v gds");  // lacking
}

__global__ void run_into_data() {
  asm volatile(".long 0xffffffff");  // garbage
}

__global__ void reverse(int* out) {
  __shared__ int tile[256];
  tile[threadIdx.x] = threadIdx.x;             // write
  out[threadIdx.x] = tile[255 - threadIdx.x];  // read
}

__global__ void count_plainly(int* count) {
  if (threadIdx.x == 0) *count += 1;  // count
}

const Case kCases[] = {
    {"past", [] { fill_range<int>(1000, 0, 1000); }},
    {"past-page", [] { fill_range<int>(1024, 0, 1024); }},
    {"past-byte", [] { fill_range<char>(1001, 0, 1001); }},
    {"before", [] { fill_range<int>(1024, -1, 1023); }},
    {"pinned", overrun_pinned},
    {"freed", use_after_free},
    {"null", [] { fill<int><<<1, 64>>>(nullptr, 0, 9); }},
    {"host", [] { fill<<<1, 64>>>(new int[10], 0, 9); }},
    {"lds", [] { shift_in_lds<<<1, 64>>>(zeros(64)); }},
    {"scratch", [] { index_privately<<<1, 2>>>(zeros(100), 200); }},
    {"wait", [] { skip_the_wait<<<1, 1>>>(zeros(2)); }},
    {"assert", [] { insist<<<1, 8>>>(7); }},
    {"deadlock", [] { wait_for_nobody<<<2, 1>>>(zeros(1)); }},
    {"endless", interrupt_endless_kernel},
    {"garbage", [] { run_into_data<<<1, 1>>>(); }},
    {"lacking", [] { use_semaphore<<<1, 1>>>(); }},
    {"lds-race", [] { reverse<<<1, 256>>>(zeros(256)); }},
    {"global-race", [] { count_plainly<<<2, 64>>>(zeros(1)); }},
};

int main(int argc, char** argv) { return run_cases(kCases, argc, argv); }
