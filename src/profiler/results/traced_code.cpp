#include "profiler/results/traced_code.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/escape.h"
#include "base/progress.h"
#include "profiler/records/records.h"
#include "profiler/results/run.h"

namespace aqlprof::results {
namespace {

struct TracedProcess {
  std::vector<decode::CodeFile> code;
  std::map<uint64_t, TracedDispatch> dispatches;
  uint64_t bytes = 0;
};

TracedProcess traced_process(const std::filesystem::path& file) {
  TracedProcess process;
  std::map<uint32_t, std::string> targets;
  const auto beside = [&](const std::string& path) { return (file.parent_path() / path).lexically_normal(); };
  records::RecordReader reader(file);
  while (const records::Record* record = reader.next()) {
    if (const auto* gpu = std::get_if<records::GpuSeen>(record)) {
      targets[gpu->node] = gpu->target;
    } else if (const auto* code = std::get_if<records::CodeObject>(record)) {
      process.code.push_back({beside(code->path), code->id});
    } else if (const auto* trace = std::get_if<records::TraceFile>(record)) {
      const TracedDispatch blank{trace->node, trace->dispatch, targets[trace->node]};
      TracedDispatch& dispatch = process.dispatches.try_emplace(trace->dispatch, blank).first->second;
      dispatch.traces.push_back({trace->engine, beside(trace->path)});
      std::error_code absent;
      const uint64_t size = std::filesystem::file_size(dispatch.traces.back().path, absent);
      process.bytes += absent ? 0 : size;
    }
  }
  return process;
}

class TracedCodeSum {
 public:
  explicit TracedCodeSum(const Watching& watching) : watching_(watching) {}

  void add_process(const std::filesystem::path& file) {
    TracedProcess process;
    noting_failure(file, [&] { process = traced_process(file); });
    decode::Program program(process.code);
    Progress progress("Decoding thread traces", process.bytes);
    for (const auto& [id, dispatch] : process.dispatches) add_dispatch(program, dispatch, progress);
  }

  TracedCode code;

 private:
  template <typename Read>
  void noting_failure(const std::filesystem::path& file, Read read) {
    try {
      read();
    } catch (const std::exception& error) {
      code.notices.push_back(fmt::format("{}: {}", shown_path(file.filename().native()), error.what()));
    }
  }

  void add_dispatch(decode::Program& program, const TracedDispatch& dispatch, Progress& progress) {
    const auto watcher = watching_.begin ? watching_.begin(dispatch) : std::make_unique<DispatchWatcher>();
    decode::InstructionStats stats;
    decode::PathListener* const listeners[] = {&stats, watcher.get()};
    for (const TracedDispatch::Trace& trace : dispatch.traces) {
      watcher->begin(trace.engine);
      decode::Summary summary;
      noting_failure(trace.path, [&] {
        decode::PathDecoder paths(program, *watcher, listeners, {decode::generation_of(dispatch.target)});
        summary = decode::decode_file(trace.path, paths.decoder(), &progress);
        if (summary.waves_without_end != 0) {
          throw std::runtime_error("it ends while waves run, so their later instructions are missing");
        }
      });
      watcher->end(summary);
    }
    for (const std::string& loss : stats.losses()) {
      code.notices.push_back(fmt::format("dispatch {}: {}", dispatch.id, loss));
    }
    code.waves += stats.waves();
    std::vector<decode::FunctionStats> functions = stats.functions(program);
    watcher->finish(functions);
    if (watching_.end) watching_.end(functions);
    for (decode::FunctionStats& function : functions) add_function(std::move(function));
  }

  // The same code has another id in each process, and on each GPU.
  void add_function(decode::FunctionStats function) {
    const auto [first, last] = positions_.equal_range(function.symbol);
    for (auto known = first; known != last; ++known) {
      std::vector<decode::InstructionRow>& rows = code.functions[known->second].rows;
      constexpr auto kText = &decode::InstructionRow::text;
      if (!std::ranges::equal(rows, function.rows, {}, kText, kText)) continue;
      for (size_t i = 0; i < rows.size(); ++i) rows[i].cost += function.rows[i].cost;
      return;
    }
    positions_.emplace(function.symbol, code.functions.size());
    code.functions.push_back(std::move(function));
  }

  const Watching& watching_;
  std::multimap<std::string, size_t> positions_;  // in code.functions, by symbol
};

}  // namespace

TracedCode traced_code(const std::vector<std::filesystem::path>& records, const Watching& watching) {
  TracedCodeSum sum(watching);
  for (const std::filesystem::path& folder : records) {
    const Run run = load_run(folder);
    if (run.simulated && !run.executed) continue;  // its tokens are a pattern
    for (size_t pass = 1; pass <= run.passes; ++pass) {
      for (const auto& file : records::record_files(pass_folder(folder, pass))) sum.add_process(file);
    }
  }
  return std::move(sum.code);
}

}  // namespace aqlprof::results
