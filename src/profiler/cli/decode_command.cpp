#include <fmt/format.h>

#include <algorithm>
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
#include "profiler/cli/code_following.h"
#include "profiler/cli/common_options.h"
#include "profiler/decode/decoder.h"
#include "profiler/writers/trace_writer.h"

namespace aqlprof::cli {
namespace {

struct DecodeOptions {
  std::vector<std::string> files;
  std::optional<std::string> gpu;
  std::optional<std::string> timeline;
  bool json = false;
  CodeOptions code;
};

// Hands each trace to every writer, and reports what is wrong with it on standard error.
class TraceReader : public decode::Listener {
 public:
  std::vector<std::unique_ptr<writers::TraceWriter>> outputs;
  std::optional<CodeFollowing> following;

  // False if the file is damaged or cannot be read.
  bool read(const std::string& file, std::optional<decode::Generation> generation) {
    name_ = shown_path(file);
    notices_ = 0;
    is_whole_ = true;
    tell(&writers::TraceWriter::begin, file);
    try {
      tell(&writers::TraceWriter::end, summary_of(file, generation));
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
  void marker(const decode::Marker& marker) override { tell_all(&Listener::marker, marker); }
  void counters(const decode::CounterSample& sample) override { tell_all(&Listener::counters, sample); }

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

  void tell_all(auto method, const auto& record) {
    tell(method, record);
    if (!following) return;
    for (const auto& watcher : following->watchers()) ((*watcher).*method)(record);
  }

  decode::Summary summary_of(const std::string& file, std::optional<decode::Generation> generation) {
    std::error_code unknown;
    const std::uint64_t size = std::filesystem::file_size(file, unknown);
    Progress progress("Decoding " + name_, unknown ? 0 : size);
    if (following) return following->follow(file, *this, progress);
    decode::Decoder decoder(*this, generation);
    return decode::decode_file(file, decoder, &progress);
  }

  void complain(std::string_view message) const { aqlprof::notice(fmt::format("{}: {}", name_, message)); }

  std::string name_;
  std::uint64_t notices_ = 0;
  bool is_whole_ = true;
};

// `--timeline *.att` is an easy slip, and would destroy the first trace.
void refuse_to_overwrite(std::string_view flag, const std::optional<std::string>& output,
                         const DecodeOptions& options) {
  if (!output) return;
  std::error_code absent;
  const auto is_among = [&](const std::vector<std::string>& files) {
    return std::ranges::any_of(
        files, [&](auto& file) { return std::filesystem::equivalent(*output, file, absent); });
  };
  const bool is_trace =
      is_among(options.files) || (output->ends_with(".att") && std::filesystem::exists(*output, absent));
  if (is_trace || is_among(options.code.code)) {
    throw std::runtime_error(fmt::format("{} would overwrite the {} {}", flag,
                                         is_trace ? "trace" : "code object", shown_path(*output)));
  }
}

void decode_files(DecodeOptions& options) {
  std::optional<decode::Generation>& generation = options.code.follow.generation;
  if (options.gpu) generation = decode::generation_of(*options.gpu);
  refuse_to_overwrite("--timeline", options.timeline, options);
  refuse_to_overwrite("--stats", options.code.stats, options);
  refuse_to_overwrite("--issues", options.code.issues, options);

  // Files are finished even if nobody reads the terminal.
  std::optional<IgnoredSignal> closed_pipe;
  if (options.timeline || options.code.stats || options.code.issues || options.code.viewer)
    closed_pipe.emplace(SIGPIPE);

  StreamOutput out(stdout);
  std::optional<OutputFile> timeline;
  TraceReader reader;
  if (!options.code.code.empty()) reader.following.emplace(options.code);
  if (options.timeline)
    reader.outputs.push_back(writers::trace_timeline(timeline.emplace(*options.timeline)));
  reader.outputs.push_back(options.json ? writers::trace_json(out) : writers::trace_summary(out));

  bool all_whole = true;
  std::set<std::string> seen;  // a JSON key must be unique
  for (const std::string& file : options.files) {
    if (seen.insert(file).second) all_whole &= reader.read(file, generation);
  }
  for (const auto& writer : reader.outputs) writer->finish();
  if (timeline) timeline->commit();
  if (reader.following) all_whole &= reader.following->finish(options.json ? nullptr : &out);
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
  add_value(*command, "--gpu", options->gpu, "TARGET",
            "The GPU that was traced, such as gfx942; needed only for gfx9 data from the v1 API");
  command->add_flag("--json", options->json,
                    "Print every wave, marker and notice as JSON, in place of a summary");
  add_value(*command, "--timeline", options->timeline, "FILE",
            "Also write a timeline for Perfetto or chrome://tracing");
  CodeOptions& code = options->code;
  CLI::Option* objects =
      command
          ->add_option("--code", code.code, "The code objects that ran, to find what each instruction cost")
          ->type_name("FILE");
  const auto with_code = [&](const char* flag, auto& value, const char* type, const char* help) {
    return command->add_option(flag, value, help)->type_name(type)->needs(objects);
  };
  with_code("--stats", code.stats, "FILE", "Write each instruction's hits and cycles, in rocprofv3's CSV");
  with_code("--issues", code.issues, "FILE",
            "Write the cycle in which each wave issued each instruction, as CSV");
  with_code("--viewer", code.viewer, "DIR", "Write the folder that ROCprof Compute Viewer opens");
  with_code("--kernel", code.follow.kernel, "NAME",
            "The kernel that ran, if neither the trace nor the code tells");
  with_code("--cu", code.follow.cu, "N",
            "The CU traced in detail; needed only for gfx9 data from the v1 API [0]")
      ->check(CLI::Range(0, 15));
  command->callback([options] { decode_files(*options); });
}

}  // namespace aqlprof::cli
