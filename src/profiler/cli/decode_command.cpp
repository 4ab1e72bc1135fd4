#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/escape.h"
#include "base/ignored_signal.h"
#include "base/output_file.h"
#include "base/readable.h"
#include "profiler/cli/commands.h"
#include "profiler/decode/decoder.h"
#include "profiler/writers/trace_writer.h"

namespace aqlprof::cli {
namespace {

struct DecodeOptions {
  std::vector<std::string> files;
  std::optional<std::string> gpu;
  std::optional<std::string> timeline;
  bool json = false;
};

// Hands each trace to every writer, and reports what is wrong with it on standard error.
class TraceReader : public decode::Listener {
 public:
  std::vector<std::unique_ptr<writers::TraceWriter>> outputs;

  // False if the file is damaged or cannot be read.
  bool read(const std::string& file, std::optional<decode::Generation> generation) {
    name_ = shown_path(file);
    notices_ = 0;
    is_whole_ = true;
    tell(&writers::TraceWriter::begin, file);
    try {
      tell(&writers::TraceWriter::end, decode::decode_file(file, *this, generation));
    } catch (const std::runtime_error& error) {
      complain(error.what());
      tell(&writers::TraceWriter::fail, error.what());
      return false;
    }
    if (notices_ > kNoticesShown)
      complain(fmt::format("{} more notices; --json lists all", notices_ - kNoticesShown));
    return is_whole_;
  }

  void wave(const decode::Wave& wave) override { tell(&Listener::wave, wave); }
  void occupancy(std::uint64_t time, std::uint32_t waves) override {
    tell(&Listener::occupancy, time, waves);
  }
  void marker(const decode::Marker& marker) override { tell(&Listener::marker, marker); }

  void notice(const decode::Notice& notice) override {
    const bool is_first_damage = is_whole_ && notice.kind != decode::NoticeKind::kLostData;
    if (is_first_damage) is_whole_ = false;
    if (++notices_ <= kNoticesShown || is_first_damage) {
      complain(fmt::format("{} at offset {}: {}", writers::name_in(decode::kNoticeKindNames, notice.kind),
                           notice.offset, notice.cause));
    }
    tell(&Listener::notice, notice);
  }

 private:
  static constexpr std::uint64_t kNoticesShown = 10;

  void tell(auto method, const auto&... arguments) {
    for (const auto& writer : outputs) ((*writer).*method)(arguments...);
  }

  void complain(std::string_view message) const { aqlprof::notice(fmt::format("{}: {}", name_, message)); }

  std::string name_;
  std::uint64_t notices_ = 0;
  bool is_whole_ = true;
};

// `--timeline *.att` is an easy slip, and would destroy the first trace.
void refuse_to_overwrite_a_trace(const std::filesystem::path& timeline,
                                 const std::vector<std::string>& files) {
  std::error_code absent;
  bool is_trace = timeline.extension() == ".att" && std::filesystem::exists(timeline, absent);
  for (const std::string& file : files) is_trace |= std::filesystem::equivalent(timeline, file, absent);
  if (is_trace) {
    throw std::runtime_error("--timeline would overwrite the trace " + shown_path(timeline.native()));
  }
}

void decode_files(const DecodeOptions& options) {
  std::optional<decode::Generation> generation;
  if (options.gpu) generation = decode::generation_of(*options.gpu);

  StreamOutput out(stdout);
  std::optional<OutputFile> timeline;
  std::optional<IgnoredSignal> closed_pipe;
  TraceReader reader;
  if (options.timeline) {
    closed_pipe.emplace(SIGPIPE);
    refuse_to_overwrite_a_trace(*options.timeline, options.files);
    reader.outputs.push_back(writers::trace_timeline(timeline.emplace(*options.timeline)));
  }
  reader.outputs.push_back(options.json ? writers::trace_json(out) : writers::trace_summary(out));

  bool all_whole = true;
  std::set<std::string> seen;  // a JSON key must be unique
  for (const std::string& file : options.files) {
    if (seen.insert(file).second) all_whole &= reader.read(file, generation);
  }
  for (const auto& writer : reader.outputs) writer->finish();
  if (timeline) timeline->commit();
  out.flush();
  if (!all_whole) throw CLI::RuntimeError(1);
}

}  // namespace

void add_decode_command(CLI::App& app) {
  auto options = std::make_shared<DecodeOptions>();
  CLI::App* command = app.add_subcommand("decode", "Read thread traces: waves, instructions and markers");
  command->add_option("files", options->files, "Raw traces, one for each shader engine")
      ->required()
      ->type_name("FILE");
  command
      ->add_option("--gpu", options->gpu,
                   "The GPU that was traced, such as gfx942; needed only for gfx9 data from the v1 API")
      ->type_name("TARGET");
  command->add_flag("--json", options->json,
                    "Print every wave, marker and notice as JSON, in place of a summary");
  command
      ->add_option("--timeline", options->timeline, "Also write a timeline for Perfetto or chrome://tracing")
      ->type_name("FILE");
  command->callback([options] { decode_files(*options); });
}

}  // namespace aqlprof::cli
