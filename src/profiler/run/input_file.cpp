#include "profiler/run/input_file.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <stdexcept>

#include "base/escape.h"
#include "base/small_file.h"
#include "base/words.h"

namespace aqlprof::run {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  size_t done = 0;
  for (size_t at = 0; (at = text.find(from, done)) != std::string::npos; done = at + from.size()) {
    result.append(text, done, at - done).append(to);
  }
  text = result.append(text, done);
}

class TextInput {
 public:
  void read_line(std::string_view line, const std::string& place) {
    const size_t colon = line.find(':');
    std::string keyword = lower_case(trimmed(line.substr(0, colon)));
    if (keyword == "jobs" || line.starts_with('{')) {
      throw std::invalid_argument(place + ": a file of jobs must be named .yaml, .yml or .json");
    }
    // rocprofv3 looks for `pmc:` anywhere in a line.
    if (keyword.ends_with(" pmc")) keyword = "pmc";
    const bool filter = keyword == "range" || keyword == "gpu" || keyword == "kernel";
    if (colon == std::string_view::npos || !(filter || keyword == "pmc")) {
      const bool traces_calls = keyword == "hip" || keyword == "hsa";
      traces_calls_ |= traces_calls;
      const std::string hint =
          traces_calls ? ": calls are not traced" : suggestion(keyword, {"pmc", "range", "gpu", "kernel"});
      return add_remark(
          shared_, place,
          fmt::format("the line {} is not supported, and is left out{}", in_quotes(line), hint));
    }
    const std::string_view rest = trimmed(line.substr(colon + 1));
    if (split_words(rest).empty()) return;
    replace_option(filter ? shared_ : jobs_.emplace_back(), *find_option(keyword),
                   {{std::string(rest), place + ": " + keyword}});
    if (jobs_.size() > kMaxJobs) {
      throw std::invalid_argument(fmt::format("{}: a file may have {} pmc lines at most", place, kMaxJobs));
    }
  }

  // Filters hold for the whole file, wherever they stand.
  std::vector<Options> finish(const std::string& file) {
    if (jobs_.empty() && shared_.size() == shared_.count(kRemarks) && !traces_calls_) {
      const std::string remark =
          shared_.empty() ? ""
                          : shared_.begin()->second[0].origin + ": " + shared_.begin()->second[0].text + ". ";
      throw std::invalid_argument(remark + file + " names no counters; write a line such as `pmc: SQ_WAVES`");
    }
    if (jobs_.empty()) return {shared_};
    for (Options& job : jobs_) job.insert(shared_.begin(), shared_.end());
    return jobs_;
  }

 private:
  std::vector<Options> jobs_;
  Options shared_;  // filters and remarks
  bool traces_calls_ = false;
};

}  // namespace

std::string plain_lines(std::string_view original, const std::string& file) {
  if (original.find('\0') != std::string_view::npos) {
    throw std::invalid_argument(file + " is not plain text; if it is UTF-16, save it as UTF-8");
  }
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::string text(original);
  replace_all(text, kByteOrderMark, "");
  replace_all(text, kNoBreakSpace, " ");
  replace_all(text, "\r\n", "\n");
  replace_all(text, "\r", "\n");
  return text;
}

std::vector<Options> parse_text_input(std::string_view text, const std::string& file) {
  const std::string lines = plain_lines(text, file);
  TextInput input;
  size_t number = 1;
  for (size_t start = 0; start < lines.size(); ++number) {
    const size_t end = std::min(lines.find('\n', start), lines.size());
    std::string_view line = std::string_view(lines).substr(start, end - start);
    line = trimmed(line.substr(0, line.find('#')));
    if (!line.empty()) input.read_line(line, fmt::format("{}:{}", file, number));
    start = end + 1;
  }
  return input.finish(file);
}

static bool has_jobs(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

std::vector<Options> read_input_file(const std::filesystem::path& path) {
  const std::string text = read_small_file(path, kMaxInputBytes);
  if (lower_case(path.extension().string()) == ".xml") return parse_xml_input(text, path);
  return has_jobs(path) ? parse_job_input(text, path) : parse_text_input(text, path);
}

std::string job_folder(const std::filesystem::path& path, size_t number) {
  return fmt::format("{}_{}", has_jobs(path) ? "pass" : "pmc", number);
}

}  // namespace aqlprof::run
