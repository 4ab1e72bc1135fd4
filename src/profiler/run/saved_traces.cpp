#include "profiler/run/saved_traces.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "profiler/decode/decoder.h"
#include "profiler/records/records.h"

namespace aqlprof::run {
namespace {

bool any_instruction(const decode::Summary& summary) {
  return std::ranges::any_of(summary.instructions, [](uint64_t count) { return count > 0; });
}

// Most traces show it in their first bytes, and some are gigabytes long.
bool has_instructions(const std::filesystem::path& file, const std::string& target) try {
  std::vector<uint8_t> start(64 << 10);
  std::ifstream bytes(file, std::ios::binary);
  bytes.read(reinterpret_cast<char*>(start.data()), static_cast<std::streamsize>(start.size()));
  decode::Listener deaf;
  decode::Decoder decoder(deaf, decode::generation_of(target));
  decoder.feed(std::span(start).first(bytes.gcount()));
  if (any_instruction(decoder.finish())) return true;
  return bytes && any_instruction(decode::decode_file(file, deaf, decode::generation_of(target)));
} catch (const std::exception&) {
  return false;
}

}  // namespace

SavedTraces inspect_traces(const std::filesystem::path& pass_folder, const std::vector<Node>& nodes) {
  SavedTraces traces;
  for (const std::filesystem::path& file : records::record_files(pass_folder)) {
    std::map<uint64_t, bool> detailed;
    records::RecordReader reader(file);
    while (const records::Record* record = reader.next()) {
      const auto* trace = std::get_if<records::TraceFile>(record);
      if (trace == nullptr) continue;
      ++traces.files;
      bool& found = detailed[trace->dispatch];
      found = found || has_instructions(pass_folder / trace->path, nodes.at(trace->node).name);
    }
    traces.dispatches += detailed.size();
    traces.without_instructions += std::ranges::count_if(detailed, [](auto& each) { return !each.second; });
  }
  return traces;
}

std::string empty_trace_warning(const SavedTraces& traces) {
  return fmt::format(
      "warning: no instructions in the thread trace of {} of {} traced dispatches: no wave ran on the "
      "compute "
      "unit that is traced in detail. Choose another with --att-target-cu (a small grid reaches only a few), "
      "or widen --att-shader-engine-mask; on RDNA, --att-simd-select matters too",
      traces.without_instructions, traces.dispatches);
}

}  // namespace aqlprof::run
