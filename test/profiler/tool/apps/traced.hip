// A HIP program with two streams, copies, a graph and ranges, which checks its own results.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

extern "C" int roctxRangePushA(const char*);
extern "C" int roctxRangePop();

__global__ void add_one(int* numbers) { numbers[blockIdx.x * 64 + threadIdx.x] += 1; }
__global__ void twice(int* numbers) { numbers[blockIdx.x * 64 + threadIdx.x] *= 2; }

static void check(hipError_t status) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "traced: %s\n", hipGetErrorString(status));
  std::exit(1);
}

int main() {
  constexpr int kBlocks = 4;
  constexpr size_t kBytes = kBlocks * 64 * sizeof(int);
  hipStream_t first = nullptr;
  hipStream_t second = nullptr;
  int* on_gpu = nullptr;
  int* pageable = static_cast<int*>(std::calloc(1, kBytes));
  check(hipStreamCreate(&first));
  check(hipStreamCreate(&second));
  check(hipMalloc(&on_gpu, kBytes));

  roctxRangePushA("upload");
  check(hipMemcpyAsync(on_gpu, pageable, kBytes, hipMemcpyHostToDevice, second));
  roctxRangePop();

  roctxRangePushA("compute");
  add_one<<<kBlocks, 64, 0, second>>>(on_gpu);
  check(hipStreamSynchronize(second));
  hipGraph_t graph = nullptr;
  hipGraphExec_t runnable = nullptr;
  check(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
  twice<<<kBlocks, 64, 0, first>>>(on_gpu);
  twice<<<kBlocks, 64, 0, first>>>(on_gpu);
  check(hipStreamEndCapture(first, &graph));
  check(hipGraphInstantiate(&runnable, graph, nullptr, nullptr, 0));
  check(hipGraphLaunch(runnable, first));
  check(hipStreamSynchronize(first));
  roctxRangePop();

  check(hipMemcpy(pageable, on_gpu, kBytes, hipMemcpyDeviceToHost));
  check(hipFree(on_gpu));
  std::printf("%d\n", pageable[kBlocks * 64 - 1]);
}
