#include "profiler/run/output_path.h"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <climits>
#include <ctime>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <stdexcept>

#include "base/escape.h"

namespace aqlprof::run {
namespace {

// A word from the command line or the environment must not lead into another folder.
std::string as_file_name(std::string word) {
  std::replace(word.begin(), word.end(), '/', '_');
  return word.erase(0, word.find_first_not_of("._ "));
}

std::string launch_moment(const char* format) {
  static const std::time_t launch = std::time(nullptr);
  std::tm local{};
  char text[32];
  return {text, std::strftime(text, sizeof text, format, localtime_r(&launch, &local))};
}

size_t sibling_count() {
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", getppid()));
  return std::distance(std::istream_iterator<pid_t>(children), {});
}

class Placeholders {
 public:
  Placeholders(const std::vector<std::string>& command, const std::optional<Launcher>& launcher) {
    std::vector<std::string> words;
    for (const std::string& word : command) {
      words.push_back(as_file_name(word));
      values_[fmt::format("arg{}", words.size() - 1)] = words.back();
    }
    const std::string tag = std::filesystem::path(command.at(0)).filename();
    const std::string arguments = fmt::to_string(fmt::join(words.begin() + 1, words.end(), "_"));
    const char* job = std::getenv("SLURM_JOB_ID");
    values_.insert({
        {"hostname", host_name()},
        {"pid", std::to_string(getpid())},
        {"ppid", std::to_string(getppid())},
        {"pgid", std::to_string(getpgrp())},
        {"psid", std::to_string(getsid(0))},
        {"psize", std::to_string(sibling_count())},
        {"job", job != nullptr ? as_file_name(job) : "0"},
        {"rank", std::to_string(launcher ? launcher->rank : 0)},
        {"size", std::to_string(launcher ? std::max(launcher->size, 1U) : 1)},
        {"nid", std::to_string(launcher ? launcher->rank : getpid())},
        {"cwd", std::filesystem::current_path()},
        {"tag", tag},
        {"argv", fmt::to_string(fmt::join(words, "_"))},
        {"args", arguments},
        {"argt", tag + arguments},
        {"launch_date", launch_moment("%F")},
        {"launch_time", launch_moment("%F_%H.%M")},
    });
  }

  std::string expand(std::string_view pattern) {
    std::string text;
    while (!pattern.empty()) text += take(pattern);
    return text;
  }

  // Those that differ between the ranks of a job then stand for themselves.
  void keep_differences(const Launcher& launcher) {
    values_["hostname"] = "%hostname%";
    for (const char* name : {"rank", "nid"}) values_[name] = "%rank%";
    for (const char* name : {"pid", "ppid", "pgid", "psid"}) values_[name] = "%pid%";
    kept_variable_ = launcher.rank_variable;
  }

  bool used(const std::string& name) const { return used_.contains(name); }
  const std::set<std::string>& unset_variables() const { return unset_; }

 private:
  inline static const std::map<char, std::string> kLetters = {
      {'h', "hostname"}, {'p', "pid"}, {'j', "job"}, {'r', "rank"}, {'s', "size"}};

  // Removes `open`, a name and `close` from the front of `rest`, if they are there and the name is `wanted`.
  template <typename Wanted>
  static std::optional<std::string> take_name(std::string_view& rest, std::string_view open,
                                              std::string_view close, Wanted wanted) {
    const size_t end = rest.starts_with(open) ? rest.find(close, open.size()) : std::string_view::npos;
    if (end == std::string_view::npos) return std::nullopt;
    std::string name(rest.substr(open.size(), end - open.size()));
    if (!wanted(name)) return std::nullopt;
    rest.remove_prefix(end + close.size());
    return name;
  }

  // Removes a placeholder or one character from the front of `rest`, and returns what it stands for.
  std::string take(std::string_view& rest) {
    const auto any = [](const std::string& name) { return !name.empty(); };
    const auto known = [this](const std::string& name) { return values_.contains(name); };
    for (const auto& [open, close] :
         {std::pair{"%env{", "}%"}, {"%ENV{", "}%"}, {"$env{", "}"}, {"$ENV{", "}"}, {"%q{", "}"}}) {
      if (const auto name = take_name(rest, open, close, any)) return variable(*name);
    }
    if (const auto name = take_name(rest, "%", "%", known)) return value(*name);
    if (const auto name = take_name(rest, "{", "}", known)) return value(*name);

    // %rnak% is a slip, and not %r followed by `nak%`.
    const auto word = [](const std::string& name) {
      return name.size() > 1 && std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c); });
    };
    if (const auto name = take_name(rest, "%", "%", word)) {
      throw std::invalid_argument(fmt::format("the output's name has the unknown placeholder %{}%", *name));
    }
    const bool letter = rest.size() > 1 && rest[0] == '%' && kLetters.contains(rest[1]);
    std::string text = letter ? value(kLetters.at(rest[1])) : std::string(1, rest[0]);
    rest.remove_prefix(letter ? 2 : 1);
    return text;
  }

  std::string value(const std::string& name) {
    used_.insert(name);
    return values_.at(name);
  }

  std::string variable(const std::string& name) {
    used_.insert(name);
    if (name == kept_variable_) return "%rank%";
    const char* value = std::getenv(name.c_str());
    if (value != nullptr) return as_file_name(value);
    unset_.insert(name);
    return "unset";  // an empty word could lead to the root folder
  }

  std::map<std::string, std::string> values_;
  std::set<std::string> used_;
  std::set<std::string> unset_;
  std::string kept_variable_;
};

}  // namespace

std::filesystem::path output_prefix(const std::string& directory, const std::string& name,
                                    const std::vector<std::string>& command,
                                    const std::optional<Launcher>& launcher) {
  Placeholders placeholders(command, launcher);
  std::filesystem::path prefix = placeholders.expand(directory);
  prefix /= placeholders.expand(name);
  if (!prefix.has_filename()) {
    throw std::invalid_argument(fmt::format("the output's name {} names a folder; use -d", in_quotes(name)));
  }
  if (launcher) {
    const bool own = placeholders.used("rank") || placeholders.used("nid") ||
                     placeholders.used(launcher->rank_variable) ||
                     (placeholders.used("hostname") && placeholders.used("pid"));
    if (!own) prefix += fmt::format("_rank{}", launcher->rank);
  }
  return prefix;
}

std::vector<std::string> placeholder_notices(const std::string& directory, const std::string& name,
                                             const std::vector<std::string>& command) {
  Placeholders placeholders(command, std::nullopt);
  placeholders.expand(directory);
  placeholders.expand(name);
  std::vector<std::string> notices;
  for (const std::string& variable : placeholders.unset_variables()) {
    notices.push_back(fmt::format("the variable {} is not set, so the output's name has `unset` for it",
                                  in_quotes(variable)));
  }
  return notices;
}

std::string name_pattern(const std::string& directory, const std::string& name,
                         const std::vector<std::string>& command, const Launcher& launcher) {
  Placeholders placeholders(command, launcher);
  const auto whole = [&] {
    return (std::filesystem::path(placeholders.expand(directory)) / placeholders.expand(name))
        .lexically_normal()
        .string();
  };
  const std::string filled = whole();
  placeholders.keep_differences(launcher);
  const std::string pattern = whole();
  if (pattern == filled) return "";
  const size_t slash = pattern.rfind('/', std::ranges::mismatch(pattern, filled).in1 - pattern.begin());
  return slash == std::string::npos ? pattern : pattern.substr(slash + 1);
}

void check_length(const std::filesystem::path& prefix, size_t ending) {
  const std::filesystem::path whole = absolute(prefix);
  std::filesystem::path folder = whole.parent_path();
  long longest = 0;
  while ((longest = pathconf(folder.c_str(), _PC_NAME_MAX)) < 0 && folder.has_relative_path())
    folder = folder.parent_path();
  const size_t name = prefix.filename().native().size();
  if (longest > 0 && name + ending > static_cast<size_t>(longest)) {
    throw std::runtime_error(fmt::format(
        "the output's name {} is too long: it has {} bytes, and the file system leaves room for {}",
        in_quotes(prefix.filename().string()), name, longest - static_cast<long>(ending)));
  }
  // The longest path leads through the folder of an unfinished run, and has the name twice.
  constexpr size_t kFoldersBetween = 100;
  if (whole.native().size() + name + kFoldersBetween > PATH_MAX) {
    throw std::runtime_error(fmt::format("the output's path {} is too long", in_quotes(whole.string())));
  }
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

}  // namespace aqlprof::run
