// For each finding, a kernel with_NAME that should get it, and a kernel without_NAME that should not.
// Kernels named bound_by_KIND should have that bound.
#include <hip/hip_runtime.h>

constexpr int kGroups = 128;
constexpr int kGroupSize = 256;
constexpr int kItems = kGroups * kGroupSize;
constexpr int kBufferFloats = 64 * kItems;

__device__ int item() { return blockIdx.x * kGroupSize + threadIdx.x; }

__device__ float work(float value, int rounds) {
  for (int i = 0; i < rounds; ++i) value = value * value + 0.25F;
  return value;
}

template <int kStride>
__device__ void through_lds(float* data) {
  __shared__ float words[8192];
  words[threadIdx.x * kStride] = data[item()];
  __syncthreads();
  data[item()] = words[(kGroupSize - 1 - threadIdx.x) * kStride];
}

__device__ void pick_from_array(float* data, int index) {
  float values[96];
#pragma unroll
  for (int i = 0; i < 96; ++i) values[i] = data[i];
  values[index] += 1;
  data[96 + item()] = values[index ^ 1] + values[index];
}

// Rows that are 64 KiB apart all start in the same channel.
__device__ void write_rows(float* data, int pitch) {
  for (int row = 0; row < 8; ++row) data[(blockIdx.x % 12 * 8 + row) * pitch + threadIdx.x % 32] = 1;
}

#define KERNEL(name) extern "C" __global__ __launch_bounds__(kGroupSize) void name(float* data, int zero)

KERNEL(with_uncoalesced_access) { data[item() * 32] += 1; }
KERNEL(without_uncoalesced_access) { reinterpret_cast<float4*>(data)[item()] += float4(1, 1, 1, 1); }
KERNEL(with_bank_conflicts) { through_lds<32>(data); }
KERNEL(without_bank_conflicts) { through_lds<1>(data); }
KERNEL(with_spills) { pick_from_array(data, (threadIdx.x + zero) % 96); }
KERNEL(without_spills) { pick_from_array(data, 5); }
KERNEL(with_divergence) { data[item()] = work(data[item()], threadIdx.x % 8 == 0 ? 64 + zero : 0); }
KERNEL(without_divergence) { data[item()] = work(data[item()], threadIdx.x / 64 == 0 ? 64 + zero : 0); }
KERNEL(with_small_grid) { data[item()] += 1; }
KERNEL(without_small_grid) { data[item()] += 1; }
KERNEL(with_register_step) { asm volatile("" ::: "v128"); }
KERNEL(without_register_step) { asm volatile("" ::: "v127"); }
KERNEL(with_hot_channel) { write_rows(data, 16384); }
KERNEL(without_hot_channel) { write_rows(data, 16384 + 64); }
KERNEL(with_accidental_f64) { data[item()] = data[item()] * 0.1 + 0.3; }
KERNEL(without_accidental_f64) { data[item()] = data[item()] * 0.1F + 0.3F; }

KERNEL(bound_by_memory) {
  auto* vectors = reinterpret_cast<float4*>(data);
  for (int i = 0; i < 8; ++i) vectors[(8 + i) * kItems + item()] = vectors[i * kItems + item()];
}
KERNEL(bound_by_compute) {
  float4 values(data[item()], 1, 2, 3);
#pragma unroll 16
  for (int i = 0; i < 1024 + zero; ++i) values = values * values + float4(0.25F, 0.25F, 0.25F, 0.25F);
  data[item()] = values.x + values.y + values.z + values.w;
}
KERNEL(bound_by_latency) {
  int at = item();
  for (int i = 0; i < 32 + zero; ++i) at = item() + reinterpret_cast<volatile int*>(data)[at] * zero;
  data[kItems + item()] = at;
}
KERNEL(bound_by_launch) { data[item()] = work(data[item()], 256 + zero); }

int main() {
  float* data = nullptr;
  if (hipMalloc(&data, kBufferFloats * sizeof(float)) != hipSuccess) return 1;
  for (const auto kernel :
       {with_uncoalesced_access, without_uncoalesced_access, with_bank_conflicts, without_bank_conflicts,
        with_spills, without_spills, with_divergence, without_divergence, without_small_grid,
        with_register_step, without_register_step, with_hot_channel, without_hot_channel, with_accidental_f64,
        without_accidental_f64, bound_by_memory, bound_by_compute, bound_by_latency}) {
    hipLaunchKernelGGL(kernel, kGroups, kGroupSize, 0, 0, data, 0);
  }
  for (const auto kernel : {with_small_grid, bound_by_launch})
    hipLaunchKernelGGL(kernel, 4, kGroupSize, 0, 0, data, 0);
  return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
