// The options of `aqlprof run`, still as text. Flags and the keys of input files share this one table.
#pragma once

#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace aqlprof::run {

enum class Shape { kTruth, kValue, kList, kAnyList };  // the last may be empty

enum class Support {
  kFull,
  kUnlisted,  // another profiler's, and honoured, but not in the help
  kNoEffect,  // another profiler's, and the results are the same without it: a notice
  kLeftOut,   // another profiler's, and asks for something that we do not give: a notice
  kRefused,   // there is no program to run: an error
};

struct OptionSpec {
  std::string_view key;    // as in a job file: the long flag, with underscores
  std::string_view flags;  // all spellings, separated by commas; empty if only files have the option
  Shape shape;
  std::string_view help;
  std::string_view value_name;
  Support support = Support::kFull;
  std::string_view same_as = {};  // the key that this one is another name for
};

std::span<const OptionSpec> option_specs();

// Letter case, and `-` for `_`, do not matter. Null if there is none.
const OptionSpec* find_option(std::string_view key);

// "; did you mean ...?", or nothing.
std::string suggest_option(std::string_view key);

struct Value {
  std::string text;
  std::string origin;  // for messages: `--pmc`, or `jobs.yaml:3: pmc`
};

using Values = std::vector<Value>;  // never empty. Among those of --pmc, an empty text parts two flags
using Options = std::map<std::string, Values, std::less<>>;

// Counters add up. Any other option that is there already must have the same value.
// This and all below throw std::invalid_argument, starting with the origin.
void add_option(Options& options, const OptionSpec& spec, Values values);

// The same, for a key that a file repeats: the last value holds, with a remark if it differs.
void replace_option(Options& options, const OptionSpec& spec, Values values);

// What a reader has to say of a file goes with its jobs, under this key. Only the first few are kept.
inline constexpr std::string_view kRemarks = "#";
inline constexpr size_t kMostRemarks = 20;
void add_remark(Options& options, const std::string& origin, const std::string& text);

// The texts, with spaces between them.
std::string joined(const Values& values);

bool is_on(const Options& options, std::string_view key);

template <typename Parse>
auto with_origin(const std::string& origin, Parse parse) {
  try {
    return parse();
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(origin + ": " + error.what());
  }
}

// Leaves `result` as it is if the option was not given.
template <typename Result, typename Parse>
void read_option(const Options& options, std::string_view key, Result& result, Parse parse) {
  const auto found = options.find(key);
  if (found == options.end()) return;
  result = with_origin(found->second[0].origin, [&] { return parse(joined(found->second)); });
}

}  // namespace aqlprof::run
