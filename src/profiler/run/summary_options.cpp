#include "profiler/run/summary_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/records/kernel_filter.h"
#include "profiler/results/span.h"

namespace aqlprof::run {
namespace {

using Domains = std::vector<std::string_view>;

// As in rocprofv3, the whole name must match.
Domains domains_matching(const std::string& expression) {
  const records::KernelMatcher as_written({.include = expression});
  const records::KernelMatcher matcher({.include = "^(?:" + expression + ")$"});
  Domains domains;
  for (const results::FamilyNames& names : results::kFamilies) {
    const std::string name(names.domain);
    if (matcher.accepts_name(name) || matcher.accepts_name(lower_case(name))) domains.push_back(names.domain);
  }
  return domains;
}

writers::TimeUnit time_unit(const std::string& text) {
  constexpr std::pair<std::string_view, writers::TimeUnit> kUnits[] = {
      {"sec", {"s", 9}}, {"msec", {"ms", 6}}, {"usec", {"us", 3}}, {"nsec", {"ns", 0}}};
  for (const auto& [name, unit] : kUnits) {
    if (lower_case(text) == name || lower_case(text) == unit.symbol) return unit;
  }
  throw std::invalid_argument(in_quotes(text) + " is not sec, msec, usec or nsec");
}

void choose_place(std::string name, writers::SummaryForm& form) {
  const std::string stream = lower_case(name);
  form.to_standard_output = stream == "stdout";
  std::ranges::replace(name, '/', '_');
  form.file = stream == "stdout" || stream == "stderr" ? "" : name;
}

}  // namespace

void add_summaries(const Options& job, writers::Outputs& outputs, std::vector<std::string>& notices) {
  writers::SummaryForm& form = outputs.summary_form;
  Domains all;
  for (const results::FamilyNames& names : results::kFamilies) {
    all.push_back(names.domain);
    if (is_on(job, "summary_per_domain")) form.groups.push_back({names.domain});
  }
  for (const Value& group : job.contains("summary_groups") ? job.at("summary_groups") : Values()) {
    form.groups.push_back(with_origin(group.origin, [&] { return domains_matching(group.text); }));
    if (!form.groups.back().empty()) continue;
    notices.push_back(fmt::format("{}: {} gives no table, as it matches none of {}", group.origin,
                                  in_quotes(group.text), fmt::join(all, ", ")));
  }
  read_option(job, "summary_units", form.unit, time_unit);
  const bool has_place = job.contains("summary_output_file");
  if (has_place) choose_place(joined(job.at("summary_output_file")), form);
  outputs.summary |= is_on(job, "summary") || (has_place && form.groups.empty() && !job.contains("summary"));
}

}  // namespace aqlprof::run
