// rocprof's XML input. It is not XML that a library would take: values need no quotes, # starts a comment,
// even inside a tag, and there is no root.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/run/input_file.h"

namespace aqlprof::run {
namespace {

class XmlInput {
 public:
  XmlInput(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

  Options read() {
    while (skip_blanks()) {
      if (rest_.starts_with("<!--")) {
        take_through("-->");
      } else if (rest_.starts_with("</") || rest_.starts_with("<?")) {
        take_through(">");
      } else if (rest_.starts_with('<')) {
        read_tag();
      } else {
        throw std::invalid_argument(fmt::format("{}: expected a tag such as <metric name=SQ_WAVES>, at {}",
                                                place(), in_quotes(rest_.substr(0, rest_.find('\n')))));
      }
    }
    if (job_.empty())
      throw std::invalid_argument(file_ + " names no counters; write a tag such as <metric name=SQ_WAVES>");
    return job_;
  }

 private:
  void read_tag() {
    take(1);
    const std::string tag = lower_case(take_word());
    if (tag != "metric" && tag != "parameters") {
      add_remark(job_, place(), fmt::format("the tag {} is not supported, and is left out", in_quotes(tag)));
    }
    while (skip_blanks() && !rest_.starts_with('>') && !rest_.starts_with("/>")) {
      const std::string origin = place();
      const std::string name = lower_case(take_word());
      if (!skip_blanks() || !rest_.starts_with('='))
        throw std::invalid_argument(origin + ": expected NAME=VALUE, or the tag's end");
      take(1);
      const std::string value(take_value());
      if (tag == "metric" && !split_words(value).empty()) add_attribute(name, value, origin);
    }
    take_through(">");
  }

  void add_attribute(const std::string& name, const std::string& value, const std::string& origin) {
    const std::string key = name == "name" ? "pmc" : name == "gpu_index" ? "gpu" : name;
    if (key == "pmc" || key == "gpu" || key == "range" || key == "kernel") {
      replace_option(job_, *find_option(key), {{value, origin + ": " + name}});
    } else {
      add_remark(job_, origin,
                 fmt::format("the attribute {} is not supported, and is left out", in_quotes(name)));
    }
  }

  // One without quotes goes on after a comma and blanks.
  std::string_view take_value() {
    skip_blanks();
    if (rest_.starts_with('"') || rest_.starts_with('\'')) return take_through(take(1));
    size_t end = 0;
    for (bool after_comma = false;
         end < rest_.size() && rest_[end] != '>' && !rest_.substr(end).starts_with("/>"); ++end) {
      const bool blank = trimmed(rest_.substr(end, 1)).empty();
      if (blank && !after_comma) break;
      if (!blank) after_comma = rest_[end] == ',';
    }
    return take(end);
  }

  std::string_view take_word() { return take(rest_.find_first_of(" \t\n=/>")); }

  // Returns what stood before `end`.
  std::string_view take_through(std::string_view end) {
    const size_t at = rest_.find(end);
    if (at == std::string_view::npos)
      throw std::invalid_argument(fmt::format("{}: the closing {} is missing", place(), end));
    return take(at + end.size()).substr(0, at);
  }

  // And comments. False at the end of the file.
  bool skip_blanks() {
    for (take(rest_.find_first_not_of(" \t\n")); rest_.starts_with('#');
         take(rest_.find_first_not_of(" \t\n"))) {
      take(rest_.find('\n'));
    }
    return !rest_.empty();
  }

  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    line_ += std::ranges::count(taken, '\n');
    return taken;
  }

  std::string place() const { return fmt::format("{}:{}", file_, line_); }

  std::string_view rest_;
  const std::string& file_;
  size_t line_ = 1;
  Options job_;
};

}  // namespace

std::vector<Options> parse_xml_input(std::string_view text, const std::string& file) {
  return {XmlInput(plain_lines(text, file), file).read()};
}

}  // namespace aqlprof::run
