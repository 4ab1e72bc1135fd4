// Three ways to transpose a matrix, chosen with -DSTEP=1, 2 or 3. See docs/tutorial.md.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <numeric>
#include <vector>

constexpr int kSize = 512;
constexpr int kTile = 32;
constexpr int kRows = 8;  // of work-items in a workgroup

#if STEP == 1
__global__ void transpose(const float* in, float* out) {
  const int x = blockIdx.x * kTile + threadIdx.x;
  const int y = blockIdx.y * kTile + threadIdx.y;
  for (int row = 0; row < kTile; row += kRows) {
    const float value = in[(y + row) * kSize + x];
    out[x * kSize + y + row] = value;
  }
}
#else
constexpr int kPadding = STEP == 3 ? 1 : 0;

__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[kTile][kTile + kPadding];
  const int left = blockIdx.x * kTile;
  const int top = blockIdx.y * kTile;
  for (int row = 0; row < kTile; row += kRows)
    tile[threadIdx.y + row][threadIdx.x] = in[(top + threadIdx.y + row) * kSize + left + threadIdx.x];
  __syncthreads();
  for (int row = 0; row < kTile; row += kRows) {
    const float value = tile[threadIdx.x][threadIdx.y + row];
    out[(left + threadIdx.y + row) * kSize + top + threadIdx.x] = value;
  }
}
#endif

int main() {
  std::vector<float> matrix(kSize * kSize);
  std::iota(matrix.begin(), matrix.end(), 0.0F);
  const size_t bytes = matrix.size() * sizeof(float);
  float* in = nullptr;
  float* out = nullptr;
  bool worked = hipMalloc(&in, bytes) == hipSuccess && hipMalloc(&out, bytes) == hipSuccess &&
                hipMemcpy(in, matrix.data(), bytes, hipMemcpyHostToDevice) == hipSuccess;
  if (worked) transpose<<<dim3(kSize / kTile, kSize / kTile), dim3(kTile, kRows)>>>(in, out);
  worked = worked && hipMemcpy(matrix.data(), out, bytes, hipMemcpyDeviceToHost) == hipSuccess;
  for (int i = 0; i < kSize * kSize; ++i)
    worked = worked && matrix[i] == static_cast<float>(i % kSize * kSize + i / kSize);
  std::puts(worked ? "transposed" : "FAILED");
  return worked ? 0 : 1;
}
