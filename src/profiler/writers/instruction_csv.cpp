#include "base/escape.h"
#include "profiler/writers/instruction_writers.h"

namespace aqlprof::writers {
namespace {

class IssuesCsv : public results::DispatchWatcher {
 public:
  explicit IssuesCsv(TextOutput& out) : out_(out) {
    out_.write("Engine,SIMD,Slot,CodeObj,Vaddr,Offset,Cycle,Latency,Stall,Idle\n");
  }

  void begin(uint32_t engine) override { engine_ = engine; }

  void executed(const decode::TracedWave& wave, std::span<const decode::Execution> runs) override {
    for (const decode::Execution& run : runs) {
      if (!run.has_token) continue;
      const decode::Function& function = *run.line->function;
      out_.print("{},{},{},{},{},{},{},{},{},{}\n", engine_, wave.place.simd, wave.place.slot,
                 function.module->number(), run.line->address, run.line->address - function.lines[0].address,
                 run.issue, run.latency, run.stall, run.idle);
    }
  }

 private:
  TextOutput& out_;
  uint32_t engine_ = 0;
};

}  // namespace

void write_instruction_stats(TextOutput& out, const std::vector<decode::FunctionStats>& functions) {
  out.write("\"CodeObj\",\"Vaddr\",\"Instruction\",\"Hitcount\",\"Latency\",\"Stall\",\"Idle\",\"Source\"\n");
  for (const decode::FunctionStats& function : functions) {
    const auto row = [&](uint64_t address, const std::string& text, decode::Cost cost,
                         const std::string& source) {
      out.print("{},{},{},{},{},{},{},{}\n", function.code_object, address, csv_string(text), cost.hits,
                cost.latency, cost.stall, cost.idle, csv_string(source));
    };
    row(function.rows[0].address, "; " + function.symbol, {}, function.name);
    for (const decode::InstructionRow& each : function.rows)
      row(each.address, each.text, each.cost, each.source_text());
  }
}

std::unique_ptr<results::DispatchWatcher> issues_csv(TextOutput& out) {
  return std::make_unique<IssuesCsv>(out);
}

}  // namespace aqlprof::writers
