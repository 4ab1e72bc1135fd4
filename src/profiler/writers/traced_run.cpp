#include <fmt/core.h>

#include <fstream>

#include "base/escape.h"
#include "base/output_file.h"
#include "base/text_table.h"
#include "profiler/results/run.h"
#include "profiler/writers/instruction_writers.h"

namespace aqlprof::writers {
namespace {

constexpr size_t kTraceNoticesShown = 10;

// rocprofv3's name leaves out the prefix of the traces. So the folder says whose it is, and where the name is
// another's, the prefix goes at the end.
std::filesystem::path claim_viewer_folder(const results::TracedDispatch& dispatch) {
  const std::filesystem::path& trace = dispatch.traces[0].path;
  const std::string name = trace.filename();
  const std::string prefix = name.substr(0, name.rfind(fmt::format("_{}_shader_engine_", dispatch.node)));
  std::filesystem::path folder =
      trace.parent_path() / fmt::format("ui_output_agent_{}_dispatch_{}", dispatch.node, dispatch.id);
  constexpr const char* kOwnerFile = "prefix.txt";
  std::string owner;
  std::ifstream known(folder / kOwnerFile);
  std::getline(known, owner, '\0');
  if (exists(folder) && owner != prefix) folder += "_" + prefix;
  OutputFile file(folder / kOwnerFile);
  file.write(prefix);
  file.commit();
  return folder;
}

}  // namespace

void write_traced_run(const std::filesystem::path& records, const std::vector<std::string>& counters,
                      std::FILE* terminal) {
  std::filesystem::path folder;
  std::filesystem::path stats;
  size_t dispatches = 0;
  const auto begin = [&](const results::TracedDispatch& dispatch) {
    ++dispatches;
    folder = claim_viewer_folder(dispatch);
    stats = folder.parent_path() / fmt::format("stats_{}.csv", folder.filename().string());
    return viewer_folder(folder, counters);
  };
  const auto end = [&](const std::vector<decode::FunctionStats>& functions) {
    OutputFile file(stats);
    write_instruction_stats(file, functions);
    file.commit();
  };
  const results::TracedCode code = results::traced_code({records}, {begin, end});

  std::string text;
  for (size_t i = 0; i < std::min(code.notices.size(), kTraceNoticesShown); ++i) {
    text += fmt::format("aqlprof: {}\n", terminal_text(code.notices[i]));
  }
  if (code.notices.size() > kTraceNoticesShown) {
    text += fmt::format("aqlprof: and {} more such notices\n", code.notices.size() - kTraceNoticesShown);
  }
  const char* note = results::load_run(records).simulated ? "simulated cycles" : "cycles";
  const std::string tables = hot_code_tables(code.functions, code.waves, note, terminal_width(terminal));
  if (!tables.empty()) text += '\n' + tables + '\n';
  if (dispatches != 0) {
    const std::string others = dispatches > 1 ? fmt::format(", and {} more", dispatches - 1) : "";
    text += fmt::format("Wrote {}{}\n", terminal_text(stats.string()), others);
    text += fmt::format("Wrote {}{}, for ROCprof Compute Viewer\n", terminal_text(folder.string()), others);
  }
  write_to_stream(terminal, text);
}

}  // namespace aqlprof::writers
