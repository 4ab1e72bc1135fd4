#include "profiler/metrics/builtin.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <limits>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "library/hw/target.h"
#include "profiler/metrics/formula.h"

namespace aqlprof::metrics {
namespace {

constexpr std::string_view kFamilies =
#include "embedded/families.txt.inc"
    ;
constexpr std::array<std::string_view, 4> kDefinitionFiles = {
#include "embedded/dispatch.txt.inc"
    ,
#include "embedded/shader.txt.inc"
    ,
#include "embedded/memory.txt.inc"
    ,
#include "embedded/metrics.txt.inc"
};

// Takes the text up to the separator off the front of `text`, and the separators that follow.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.find_first_not_of(separator, taken.size()), text.size()));
  return taken;
}

std::string take_word(std::string_view& line) { return std::string(take_until(line, ' ')); }

std::vector<std::string> all_words(std::string_view line) {
  std::vector<std::string> words;
  while (!line.empty()) words.push_back(take_word(line));
  return words;
}

// The files are ours, and tests read them for every target, so this does not look for faults.
class DataReader {
 public:
  explicit DataReader(const hw::Target& target) {
    traits.families = {target.event_ids};
    traits.properties = {{"simd_per_cu", target.shader.simds_per_cu},
                         {"max_waves_per_simd", target.shader.waves_per_simd},
                         {"wave_front_size", target.shader.wave_size}};
    read(kFamilies);
  }

  void read(std::string_view text) {
    while (!text.empty()) {
      const std::string_view line = take_until(text, '\n');
      if (line.starts_with(' ')) {
        formula_line(line);
      } else if (!line.starts_with('#')) {
        keyword_line(line);
      }
    }
  }

  Traits traits;
  std::map<std::string, Definition> definitions;

 private:
  void keyword_line(std::string_view line) {
    const std::string first = take_word(line);
    if (first == "family") {
      const std::string name = take_word(line);
      if (column_of_target(line)) traits.families.insert(name);
    } else if (first == "rule") {
      if (!traits.families.contains(take_word(line))) return;
      const std::string rule = take_word(line);
      traits.rules[rule] = all_words(line);
    } else if (first == "reported") {
      while (!line.empty()) traits.properties[take_word(line)] = std::numeric_limits<double>::quiet_NaN();
    } else if (first == "about") {
      const std::string block = take_word(line);
      traits.descriptions[block] = line;
    } else if (first == "caveat") {
      if (!traits.families.contains(take_word(line))) return;
      const std::string block = take_word(line);
      traits.caveats[block] = line;
    } else if (first == "sums") {
      if (!traits.families.contains(take_word(line))) return;
      while (!line.empty()) summed_blocks_.insert(take_word(line));
    } else if (first == "block") {
      current_ = {.block = take_word(line)};
      column_count_ = all_words(line).size();
      column_ = column_of_target(line);
    } else if (first == "metric") {
      current_ = {.name = take_word(line), .unit = take_word(line), .description = std::string(line)};
    } else if (first == "alias") {
      alias_line(line);
    } else if (column_) {
      counter_line(first, line);
    }
  }

  void counter_line(const std::string& name, std::string_view line) {
    std::optional<uint32_t> event;
    for (size_t column = 0; column < column_count_; ++column) {
      const std::string_view cell = take_until(line, ' ');
      if (column == column_) event = parse_index(cell);
    }
    const std::string unit = take_word(line);
    if (line != "\"") current_.description = line;
    if (!event) return;
    current_.unit = unit == "-" ? "" : unit;

    const size_t open = name.find('{');
    if (open == std::string::npos) return add_counter(name, *event, current_.description);
    unsigned first = 0;
    unsigned last = 0;
    unsigned stride = 1;
    std::sscanf(name.c_str() + open, "{%u-%u/%u", &first, &last, &stride);
    for (unsigned n = first; n <= last; ++n) {
      add_counter(fmt::format("{}{}{}", name.substr(0, open), n, name.substr(name.find('}') + 1)),
                  *event + (n - first) * stride, fmt::format(fmt::runtime(current_.description), n));
    }
  }

  void add_counter(const std::string& name, uint32_t event, const std::string& description) {
    definitions[name] = {.name = name,
                         .block = current_.block,
                         .event = event,
                         .unit = current_.unit,
                         .description = description};
    if (!summed_blocks_.contains(current_.block) || accumulation_named(name)) return;
    definitions[name + "_sum"] = {
        .name = name + "_sum",
        .formula = fmt::format("reduce({},sum)", name),
        .unit = current_.unit.empty() ? "events" : current_.unit,
        .description = description + (description.empty() ? "" : " ") + "Summed over the whole GPU."};
  }

  void formula_line(std::string_view line) {
    take_until(line, ' ');
    const std::string_view families = take_until(line, '=');
    if (definitions.contains(current_.name) || !(families.empty() || column_of_target(families))) return;
    current_.formula = line.substr(1);
    for (const Term& term : parse_formula(current_.formula)) {
      const std::string& name = term.reference.name;
      const bool is_property = name[0] >= 'a';
      if (term.operation == Operation::kCounter && !is_property && !definitions.contains(name)) return;
    }
    definitions[current_.name] = current_;
  }

  void alias_line(std::string_view line) {
    const auto original = definitions.find(take_word(line));
    if (original == definitions.end()) return;
    for (const std::string& name : all_words(line)) {
      Definition& alias = definitions[name] = original->second;
      alias.name = name;
      alias.formula = original->first;
    }
  }

  std::optional<size_t> column_of_target(std::string_view families) const {
    for (size_t column = 0; !families.empty(); ++column) {
      if (traits.families.contains(take_word(families))) return column;
    }
    return std::nullopt;
  }

  std::set<std::string> summed_blocks_;
  Definition current_;  // what the lines of one table or metric share
  size_t column_count_ = 0;
  std::optional<size_t> column_;
};

}  // namespace

bool Traits::follows(const std::string& block, const std::string& rule) const {
  const auto found = rules.find(rule);
  return found != rules.end() && std::count(found->second.begin(), found->second.end(), block) > 0;
}

Traits builtin_traits(const std::string& target) { return DataReader(hw::target(target)).traits; }

std::vector<Definition> builtin_definitions(const std::string& target) {
  DataReader reader(hw::target(target));
  for (const std::string_view file : kDefinitionFiles) reader.read(file);
  std::vector<Definition> definitions;
  definitions.reserve(reader.definitions.size());
  for (auto& [name, definition] : reader.definitions) definitions.push_back(std::move(definition));
  return definitions;
}

}  // namespace aqlprof::metrics
