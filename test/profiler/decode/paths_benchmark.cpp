// Eight waves take turns at random in a loop of three instructions, whose tokens are as short as any.
#include <benchmark/benchmark.h>

#include <random>

#include "profiler/decode/instruction_stats.h"
#include "profiler/decode/wave_tokens.h"

namespace aqlprof::decode {
namespace {

Bytes looping_waves(Generation generation, std::size_t size) {
  constexpr WaveTokens::Opcode kLoop[] = {WaveTokens::kValu, WaveTokens::kSalu, WaveTokens::kTaken};
  WaveTokens tokens(generation);
  std::array<std::size_t, 8> steps{};
  for (tokens.slot = 0; tokens.slot < steps.size(); ++tokens.slot) tokens.start("looping").prologue();
  std::mt19937 random(1);
  while (tokens.trace.offset() < size) {
    tokens.slot = random() % steps.size();
    tokens.step(kLoop[steps[tokens.slot]++ % 3]);
  }
  return tokens.trace.bytes();
}

void follow_trace(benchmark::State& state) {
  const auto generation = static_cast<Generation>(state.range(0));
  const Bytes bytes = looping_waves(generation, state.range(1) << 20);
  const CodeFile file{paths_code(generation)};
  Program program({&file, 1});
  for ([[maybe_unused]] auto iteration : state) {
    Listener listener;
    InstructionStats stats;
    PathListener* const listeners[] = {&stats};
    PathDecoder paths(program, listener, listeners, {});
    paths.decoder().feed(bytes);
    paths.decoder().finish();
    if (!stats.losses().empty() || stats.waves() != 8) state.SkipWithError("a path was lost");
  }
  state.SetBytesProcessed(state.iterations() * std::ssize(bytes));
}

BENCHMARK(follow_trace)
    ->ArgNames({"gfx", "MiB"})
    ->ArgsProduct({{9, 11, 12}, {2, 20}})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace aqlprof::decode
