#include <map>
#include <memory>

#include "base/escape.h"
#include "base/output_file.h"
#include "base/readable.h"
#include "base/words.h"
#include "profiler/cli/common_options.h"
#include "profiler/diff/formats.h"

namespace aqlprof::cli {
namespace {

struct DiffOptions {
  std::string before;
  std::string after;
  std::vector<std::string> conditions;
  std::vector<std::string> renamed;
  records::KernelFilter filter;
  std::string format;
  std::string file;
};

// By a format's name, or a file's extension.
const std::map<std::string, decltype(&diff::write_table)> kDiffWriters = {
    {"table", diff::write_table},       {"txt", diff::write_table},   {"json", diff::write_json},
    {"markdown", diff::write_markdown}, {"md", diff::write_markdown}, {"html", diff::write_page}};

auto diff_writer(const DiffOptions& options) {
  const std::string extension = std::filesystem::path(options.file).extension();
  const auto found = kDiffWriters.find(
      lower_case(options.format.empty() && !extension.empty() ? extension.substr(1) : options.format));
  if (found != kDiffWriters.end()) return found->second;
  if (options.format.empty()) return &diff::write_table;
  throw std::invalid_argument("the format " + in_quotes(options.format) +
                              " is not table, json, markdown or html");
}

diff::Outcome compare_folders(const DiffOptions& options) {
  const auto write = diff_writer(options);
  std::vector<diff::Condition> conditions;
  conditions.reserve(options.conditions.size());
  for (const std::string& text : options.conditions) conditions.push_back(diff::parse_condition(text));
  diff::Matching matching{options.filter};
  for (const std::string& pair : options.renamed) {
    const size_t sign = pair.find('=');
    if (sign == std::string::npos)
      throw std::invalid_argument("--match " + in_quotes(pair) + ": write OLD=NEW");
    matching.renamed.emplace_back(trimmed(pair.substr(0, sign)), trimmed(pair.substr(sign + 1)));
  }

  const diff::Side before = diff::read_side(options.before);
  const diff::Comparison comparison = diff::compare(before, diff::read_side(options.after), matching);
  const diff::Gate gate = diff::judge(comparison, conditions);
  StreamOutput out(stdout);
  if (options.file.empty()) {
    write(comparison, gate, out);
  } else {
    OutputFile file(options.file);
    write(comparison, gate, file);
    file.commit();
  }
  out.flush();
  check_stream(std::fflush(stdout) == 0 && std::ferror(stdout) == 0, "cannot write the output");
  // A log should say why a job has failed, wherever the comparison went.
  if (!options.file.empty() || (write != diff::write_table && gate.outcome != diff::Outcome::kPass)) {
    StreamOutput err(stderr);
    diff::write_rulings(gate, err);
    if (!options.file.empty()) err.print("Wrote {}\n", terminal_text(options.file));
    err.flush();
  }
  return gate.outcome;
}

}  // namespace

void add_diff_command(CLI::App& app) {
  const auto options = std::make_shared<DiffOptions>();
  CLI::App* command = app.add_subcommand("diff", "Compare two results, and fail if something got worse");
  command->footer("Example: aqlprof diff before after --fail-if 'SQ_WAVES > +5%'");
  command->add_option("BEFORE", options->before, "The output folder of an `aqlprof run`")->required();
  command->add_option("AFTER", options->after, "That of the run to compare with it")->required();
  add_value(*command, "--fail-if", options->conditions, "CONDITION",
            "Exit with 1 if this holds for a kernel; may be repeated");
  add_value(*command, "--match", options->renamed, "OLD=NEW",
            "Pair a kernel that was renamed; may be repeated");
  add_value(*command, "--kernel-include-regex", options->filter.include, "REGEX",
            "Compare only kernels that match");
  add_value(*command, "--kernel-exclude-regex", options->filter.exclude, "REGEX",
            "Leave out kernels that match");
  CLI::Option* format = add_value(*command, "-f,--output-format", options->format, "FORMAT",
                                  "table, json, markdown or html [by the file's name, or table]");
  command
      ->add_flag_callback(
          "--json", [options] { options->format = "json"; }, "The same as -f json")
      ->excludes(format);
  add_value(*command, "-o,--output", options->file, "FILE", "Write to this file");
  command->callback([options] {
    diff::Outcome outcome = diff::Outcome::kCannotJudge;  // 1 would say that a condition holds
    try {
      outcome = compare_folders(*options);
    } catch (const std::exception& error) {
      notice(error.what());
    }
    if (outcome != diff::Outcome::kPass) throw CLI::RuntimeError(static_cast<int>(outcome));
  });
}

}  // namespace aqlprof::cli
