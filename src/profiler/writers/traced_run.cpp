#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "base/escape.h"
#include "base/output_file.h"
#include "base/text_table.h"
#include "profiler/results/run.h"
#include "profiler/writers/instruction_writers.h"

namespace aqlprof::writers {
namespace {

constexpr size_t kTraceNoticesShown = 10;

// rocprofv3's names leave out the name of the run, so each folder says whose it is.
constexpr const char* kOwnerFile = "records.txt";
constexpr std::string_view kViewerFolderStart = "ui_output_agent_";

std::filesystem::path stats_beside(const std::filesystem::path& folder) {
  return folder.parent_path() / fmt::format("stats_{}.csv", folder.filename().string());
}

bool is_of_run(const std::filesystem::path& folder, const std::filesystem::path& records) {
  std::string owner;
  std::ifstream file(folder / kOwnerFile);
  return std::getline(file, owner, '\0') && owner == records.filename();
}

// Those of an earlier run of this name would pass for this one's.
void remove_viewer_folders(const std::filesystem::path& records) {
  std::error_code ignored;
  const std::filesystem::path parent = std::filesystem::absolute(records).parent_path();
  for (const std::filesystem::path& folder : std::filesystem::directory_iterator(parent, ignored)) {
    if (!folder.filename().native().starts_with(kViewerFolderStart) || !is_of_run(folder, records)) continue;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
      if (file.filename() == kOwnerFile || is_viewer_file(file.filename())) remove(file);
    }
    remove(stats_beside(folder));
    remove(folder, ignored);
  }
}

// Where the name is another's, the prefix of the traces goes at its end.
std::filesystem::path claim_viewer_folder(const results::TracedDispatch& dispatch,
                                          const std::filesystem::path& records) {
  const std::filesystem::path& trace = dispatch.traces[0].path;
  std::filesystem::path folder =
      trace.parent_path() / fmt::format("{}{}_dispatch_{}", kViewerFolderStart, dispatch.node, dispatch.id);
  if (exists(stats_beside(folder)) || !create_directory(std::filesystem::absolute(folder))) {
    const std::string name = trace.filename();
    folder += "_" + name.substr(0, name.rfind(fmt::format("_{}_shader_engine_", dispatch.node)));
  }
  OutputFile file(folder / kOwnerFile);
  file.write(records.filename().native());
  file.commit();
  return folder;
}

}  // namespace

void write_traced_run(const std::filesystem::path& records, const std::vector<std::string>& counters,
                      std::FILE* terminal) {
  remove_viewer_folders(records);
  std::filesystem::path folder;
  size_t dispatches = 0;
  const auto begin = [&](const results::TracedDispatch& dispatch) {
    ++dispatches;
    folder = claim_viewer_folder(dispatch, records);
    return viewer_folder(folder, counters);
  };
  const auto end = [&](const std::vector<decode::FunctionStats>& functions) {
    OutputFile file(stats_beside(folder));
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
    text += fmt::format("Wrote {}{}\n", terminal_text(stats_beside(folder).string()), others);
    text += fmt::format("Wrote {}{}, for ROCprof Compute Viewer\n", terminal_text(folder.string()), others);
  }
  write_to_stream(terminal, text);
}

}  // namespace aqlprof::writers
