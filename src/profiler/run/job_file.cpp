// Job files. JSON is read as the YAML that it also is, which gives both formats line numbers in messages.
#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/run/input_file.h"

namespace aqlprof::run {
namespace {

// YAML::Load stops after the first document, and YAML::LoadAll never returns from some malformed texts.
bool has_second_document(const std::string& text) {
  struct Witness : YAML::EventHandler {
    using Mark = const YAML::Mark&;
    using Text = const std::string&;
    void OnDocumentStart(Mark) override { content = false; }
    void OnDocumentEnd() override {}
    void OnNull(Mark, YAML::anchor_t) override {}
    void OnAlias(Mark, YAML::anchor_t) override {}
    void OnScalar(Mark, Text, YAML::anchor_t, Text) override { content = true; }
    void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnMapEnd() override {}
    bool content = false;
  } witness;
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  if (!parser.HandleNextDocument(witness) || !parser.HandleNextDocument(witness)) return false;
  return witness.content || parser.HandleNextDocument(witness);
}

// The parser's own messages say little, so show the line.
std::string hint_at(const std::string& text, int number) {
  std::istringstream lines(text);
  std::string line;
  for (int i = 0; i <= number; ++i) {
    if (!std::getline(lines, line)) return "";
  }
  const bool tabs = line.starts_with('\t') && !trimmed(text).starts_with('{');
  return ", at " + in_quotes(line) + (tabs ? "; YAML is indented with spaces, not tabs" : "");
}

class JobReader {
 public:
  explicit JobReader(std::string file) : file_(std::move(file)) {}

  std::vector<Options> read(const YAML::Node& root) {
    if (!root.IsMap() || root.size() == 0) fail(root, "expected the key `jobs`, with a list of jobs");
    std::vector<Options> jobs;
    Values outside;
    for (const auto& entry : root) {
      const std::string key = lower_case(entry.first.Scalar());
      if (key == "$schema") continue;
      if (key != "jobs") {
        outside.push_back(
            {in_quotes(entry.first.Scalar()) + " is not supported outside `jobs`", place(entry.first)});
        continue;
      }
      if (entry.second.size() == 0) fail(entry.first, "`jobs` must hold a list of jobs");
      if (entry.second.IsMap()) {
        jobs.push_back(read_job(entry.second, 0));
      } else {
        for (const YAML::Node& job : entry.second) jobs.push_back(read_job(job, 0));
      }
      if (jobs.size() > kMaxJobs) fail(entry.first, fmt::format("a file may have {} jobs at most", kMaxJobs));
    }
    if (jobs.empty() && outside.empty()) fail(root, "expected the key `jobs`, with a list of jobs");
    if (jobs.empty()) throw std::invalid_argument(outside[0].origin + ": " + outside[0].text);
    for (const Value& key : outside) add_remark(jobs[0], key.origin, key.text + ", and is left out");
    return jobs;
  }

 private:
  static constexpr int kMaxDepth = 8;

  Options read_job(const YAML::Node& job, int depth) {
    if (!job.IsMap()) fail(job, "a job must be a map of options, such as `pmc: [SQ_WAVES]`");
    Options options;
    Options inherited;
    for (const auto& entry : job) {
      const std::string& key = entry.first.Scalar();
      visit(entry.first, depth);
      if (key == "<<") {
        if (!entry.second.IsSequence()) inherited.merge(read_job(entry.second, depth + 1));
        for (size_t i = 0; entry.second.IsSequence() && i < entry.second.size(); ++i)
          inherited.merge(read_job(entry.second[i], depth + 1));
        continue;
      }
      const OptionSpec* spec = find_option(key);
      if (spec == nullptr) {
        if (options[std::string(kRemarks)].size() > kMostRemarks) continue;
        add_remark(options, place(entry.first),
                   "the key " + in_quotes(key) + " is not supported, and is left out" + suggest_option(key));
        continue;
      }
      Values values = spec->key == "pmc_groups" ? groups(entry.second) : scalars(entry.second, spec->key, 0);
      if (!values.empty()) replace_option(options, *spec, std::move(values));
    }
    options.merge(inherited);
    return options;
  }

  Values scalars(const YAML::Node& node, std::string_view key, int depth) {
    visit(node, depth);
    if (node.IsMap()) fail(node, "expected a value or a list here; put text that contains `: ` in quotes");
    if (node.IsScalar()) return {{node.Scalar(), fmt::format("{}: {}", place(node), key)}};
    Values values;
    for (const YAML::Node& item : node) {
      for (Value& value : scalars(item, key, depth + 1)) values.push_back(std::move(value));
    }
    return values;
  }

  // One value for each group.
  Values groups(const YAML::Node& list) {
    if (list.IsNull()) return {};
    if (!list.IsSequence()) fail(list, "pmc_groups must be a list of lists");
    Values values;
    for (const YAML::Node& group : list) {
      const Values names = scalars(group, "pmc_groups", 0);
      values.push_back({names.empty() ? "" : joined(names), place(group) + ": pmc_groups"});
    }
    return values;
  }

  // Aliases let a short file stand for an endless or a huge one.
  void visit(const YAML::Node& node, int depth) {
    if (depth > kMaxDepth) fail(node, "nested too deeply");
    expanded_bytes_ += node.Scalar().size() + 2;
    if (expanded_bytes_ > 2 * kMaxInputBytes) fail(node, "aliases make the file too large");
  }

  std::string place(const YAML::Node& node) const {
    return fmt::format("{}:{}", file_, std::max(node.Mark().line, 0) + 1);
  }

  [[noreturn]] void fail(const YAML::Node& node, const std::string& cause) const {
    throw std::invalid_argument(place(node) + ": " + cause);
  }

  std::string file_;
  size_t expanded_bytes_ = 0;
};

}  // namespace

std::vector<Options> parse_job_input(std::string_view text, const std::string& file) {
  const std::string whole = plain_lines(text, file);
  try {
    std::vector<Options> jobs = JobReader(file).read(YAML::Load(whole));
    if (has_second_document(whole)) {
      throw std::invalid_argument(file + ": more follows the first document; put all jobs in one list");
    }
    return jobs;
  } catch (const YAML::Exception& error) {
    throw std::invalid_argument(fmt::format("{}:{}: cannot be parsed: {}{}", file, error.mark.line + 1,
                                            one_line(error.msg), hint_at(whole, error.mark.line)));
  }
}

std::string job_file_text(const std::vector<Options>& jobs) {
  nlohmann::json list = nlohmann::json::array();
  for (const Options& job : jobs) {
    nlohmann::json& keys = list.emplace_back(nlohmann::json::object());
    for (const auto& [key, values] : job) {
      const Shape shape = find_option(key)->shape;
      if (shape == Shape::kTruth) keys[key] = is_on(job, key);
      if (shape == Shape::kValue) keys[key] = values[0].text;
      for (const Value& value : shape >= Shape::kList ? values : Values()) {
        if (key != "pmc" || !value.text.empty()) keys[key].push_back(value.text);
      }
    }
  }
  return nlohmann::json{{"jobs", list}}.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace aqlprof::run
