#include "profiler/decode/instruction_stats.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/readable.h"

namespace aqlprof::decode {
namespace {

constexpr std::size_t kLossesKept = 10;

}  // namespace

std::string InstructionRow::source_text() const {
  std::string joined;
  for (const isa::SourceLine& place : source) {
    joined += fmt::format("{}{}:{}", joined.empty() ? "" : " -> ", place.file, place.line);
  }
  return joined;
}

const isa::SourceLine* InstructionRow::own_line() const {
  if (source.empty()) return nullptr;
  const std::string_view folder =
      std::string_view(source.back().file).substr(0, source.back().file.rfind('/') + 1);
  const auto own = std::ranges::find_if(source, [&](const isa::SourceLine& place) {
    return place.line != 0 && place.file.starts_with(folder);
  });
  return own != source.end() ? &*own : nullptr;
}

void InstructionStats::executed(const TracedWave&, std::span<const Execution> runs) {
  for (const Execution& run : runs) {
    if (run.line->index >= costs_.size()) costs_.resize(run.line->function->lines.back().index + 1);
    costs_[run.line->index] += {1, run.latency, run.stall, run.idle};
  }
}

void InstructionStats::lost(const Loss& loss) {
  const auto same = std::ranges::find_if(losses_, [&](const LossCount& known) {
    return known.first.line == loss.line && known.first.cause == loss.cause;
  });
  LossCount& count = same != losses_.end()          ? *same
                     : losses_.size() < kLossesKept ? losses_.emplace_back(LossCount{loss})
                                                    : other_losses_;
  ++count.times;
  count.instructions += loss.instructions;
}

std::vector<FunctionStats> InstructionStats::functions(Program& program) const {
  const auto cost_of = [&](const Line& line) {
    return line.index < costs_.size() ? costs_[line.index] : Cost{};
  };
  std::vector<FunctionStats> all;
  for (Module& module : program.modules()) {
    for (const auto& [address, function] : module.functions()) {
      if (std::ranges::all_of(function.lines, [&](const Line& line) { return cost_of(line).hits == 0; }))
        continue;
      FunctionStats stats{module.number(), function.symbol, isa::demangled(function.symbol)};
      for (const Line& line : function.lines) {
        stats.rows.push_back(
            {line.index, line.address, line.text, module.object().lines_at(line.address), cost_of(line)});
      }
      all.push_back(std::move(stats));
    }
  }
  std::ranges::stable_sort(all, {}, &FunctionStats::code_object);
  return all;
}

std::vector<std::string> InstructionStats::losses() const {
  const auto left_out = [](const LossCount& count) {
    return counted(count.instructions, "instruction is", "instructions are") + " left out";
  };
  std::vector<std::string> sentences;
  for (const LossCount& count : losses_) {
    const Loss& first = count.first;
    const std::string where =
        first.line != nullptr ? fmt::format(" at {} ({})", one_line(first.line->where()), first.line->text)
                              : "";
    sentences.push_back(fmt::format("lost the path of {}{}, first in cycle {} on SIMD {}, slot {}: {}; {}",
                                    counted(count.times, "wave", "waves"), where, first.time,
                                    first.place.simd, first.place.slot, first.cause, left_out(count)));
  }
  if (other_losses_.times != 0) {
    sentences.push_back(fmt::format("lost the path of {} elsewhere; {}",
                                    counted(other_losses_.times, "more wave", "more waves"),
                                    left_out(other_losses_)));
  }
  return sentences;
}

}  // namespace aqlprof::decode
