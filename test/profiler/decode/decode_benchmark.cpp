// A token's length tells where the next one starts, so no decoder can be faster than a bare walk over the
// lengths. `times_limit` is the decoder's time as a multiple of that walk's.
#include <benchmark/benchmark.h>

#include <bit>
#include <ctime>
#include <random>

#include "profiler/decode/header.h"
#include "profiler/decode/layout.h"
#include "profiler/decode/traces.h"

namespace aqlprof::decode {
namespace {

// Tokens in every hundred. They come in random order, which is harder to predict than a real program.
struct TokenMix {
  int instructions, issues, waves, registers, waits, statuses, padding;
};

// Short dispatches, as in captures from real GPUs; and a long kernel that keeps its SIMD busy.
constexpr TokenMix kShortDispatches = {3, 1, 7, 33, 27, 20, 9};
constexpr TokenMix kBusyKernel = {65, 25, 2, 0, 8, 0, 0};

Bytes make_trace(Generation generation, const TokenMix& mix, std::size_t size) {
  const bool is_gfx9 = generation == Generation::kGfx9;
  std::mt19937 random(1);
  std::discrete_distribution<int> kind(std::initializer_list<double>{
      1.0 * mix.instructions, 1.0 * mix.issues, 1.0 * mix.waves, 1.0 * mix.registers, 1.0 * mix.waits,
      1.0 * mix.statuses, 1.0 * mix.padding});
  std::array<bool, 64> running{};
  Trace trace(generation);
  while (trace.offset() < size) {
    switch (kind(random)) {
      case 0:
        trace.instruction(random() % 16);
        break;
      case 1:
        is_gfx9 ? trace.token(32, 0xB1D) : trace.token(12, 0xB);
        break;
      case 2: {
        const std::size_t i = random() % running.size();
        const Trace::Slot slot{.cu = i / 8, .slot = i % 8};
        (running[i] ^= true) ? trace.start(slot) : trace.end(slot);
        break;
      }
      case 3:
        trace.write(0x2E0C, random());
        break;
      case 4:
        is_gfx9 || random() % 2 == 0 ? trace.wait(40) : trace.token(8, 0x38);
        break;
      case 5:
        is_gfx9 ? trace.token(16, 0x6000) : trace.token(24, 0x20451);
        break;
      default:
        trace.token(is_gfx9 ? 48 : 56, 0);
    }
  }
  return trace.bytes();
}

std::size_t walk_lengths(const Bytes& bytes, const Layout& layout) {
  std::size_t position = 0;
  while (position / 2 + sizeof(std::uint64_t) <= bytes.size()) {
    const std::uint64_t head = load_word(&bytes[position / 2]) >> (position % 2 * 4);
    const Token& token = layout.tokens[head & 0xFF];
    position += token.action == Action::kPadding ? std::countr_zero(head | 1ULL << 60) / 4 : token.nibbles;
  }
  return position;
}

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

void decode_trace(benchmark::State& state, const TokenMix& mix) {
  const auto generation = static_cast<Generation>(state.range(0));
  const Bytes bytes = make_trace(generation, mix, state.range(1) << 20);

  const double walk_start = thread_seconds();
  benchmark::DoNotOptimize(walk_lengths(bytes, layout_of(generation)));
  const double start = thread_seconds();
  for ([[maybe_unused]] auto iteration : state) {
    Listener listener;
    Decoder decoder(listener);
    decoder.feed(bytes);
    if (decoder.finish().notices[static_cast<int>(NoticeKind::kCorrupt)] != 0)
      state.SkipWithError("a corrupt trace");
  }
  const double each = (thread_seconds() - start) / static_cast<double>(state.iterations());
  state.counters["times_limit"] = {each / (start - walk_start), benchmark::Counter::kAvgThreads};
  state.SetBytesProcessed(state.iterations() * std::ssize(bytes));
}

void each_generation(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"gfx", "MiB"})->ArgsProduct({{9, 11, 12}, {2, 20}})->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(decode_trace, short_dispatches, kShortDispatches)->Apply(each_generation);
BENCHMARK_CAPTURE(decode_trace, busy_kernel, kBusyKernel)->Apply(each_generation);
BENCHMARK_CAPTURE(decode_trace, busy_kernel, kBusyKernel)
    ->ArgNames({"gfx", "MiB"})
    ->Args({12, 20})
    ->Threads(2)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace aqlprof::decode
