// A HIP program that knows nothing of profiling: hip_streams [ROUNDS]
//
// In round i, from 0, `ping` runs i + 1 blocks of 256 threads on one stream, and then `pong` runs i + 1
// blocks of 100 threads on another. Each waits for the other's last kernel.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

namespace game {

__global__ void ping(int* ball) { *ball += 1; }

template <typename Ball, int kSpin>
__global__ void pong(Ball* ball) {
  *ball -= kSpin;
}

}  // namespace game

static void check(hipError_t status) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "hip_streams: %s\n", hipGetErrorString(status));
  std::exit(1);
}

static void wait_for(hipStream_t awaited, hipStream_t waiting) {
  hipEvent_t reached = nullptr;
  check(hipEventCreateWithFlags(&reached, hipEventDisableTiming));
  check(hipEventRecord(reached, awaited));
  check(hipStreamWaitEvent(waiting, reached, 0));
}

int main(int argc, char** argv) {
  const int rounds = argc > 1 ? std::atoi(argv[1]) : 3;
  int* ball = nullptr;
  hipStream_t left = nullptr;
  hipStream_t right = nullptr;
  check(hipMalloc(&ball, sizeof *ball));
  check(hipStreamCreate(&left));
  check(hipStreamCreate(&right));
  for (int round = 0; round < rounds; ++round) {
    game::ping<<<round + 1, 256, 0, left>>>(ball);
    wait_for(left, right);
    game::pong<int, 2><<<round + 1, 100, 0, right>>>(ball);
    wait_for(right, left);
  }
  check(hipGetLastError());
  check(hipDeviceSynchronize());
  std::printf("%d rounds\n", rounds);
}
