#include "profiler/run/collection.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/escape.h"
#include "base/parse.h"
#include "base/words.h"
#include "profiler/metrics/catalogue.h"

namespace aqlprof::run {
namespace {

using Words = std::vector<std::string>;
constexpr uint64_t kLastNumber = std::numeric_limits<int64_t>::max();

// Closes the gaps in `NAME : device = 0`, `NAME [ 3 ]` or `1 - 4`.
std::string without_gaps(std::string_view text, std::string_view none_before, std::string_view none_after) {
  std::string closed;
  for (const char letter : text) {
    const bool blank = letter == ' ' || letter == '\t';
    if (blank && !closed.empty() && none_after.find(closed.back()) != std::string_view::npos) continue;
    if (none_before.find(letter) != std::string_view::npos) closed.erase(closed.find_last_not_of(" \t") + 1);
    closed += letter;
  }
  return closed;
}

// As `aqlprof plan` cuts them, and also at semicolons. Quotes are left over from a shell's or a list's
// syntax.
Words counter_words(std::string_view text) {
  std::string plain = without_gaps(text, ":=[]", ":=[");
  std::ranges::replace_if(
      plain, [](char letter) { return letter == ';' || letter == '"' || letter == '\''; }, ' ');
  return metrics::split_requests({plain});
}

// rocprofv3 takes a launch 0 too, which never comes.
std::vector<records::Range> launch_ranges(const Options& job, std::vector<std::string>& notices) {
  std::vector<records::Range> ranges;
  read_option(job, "kernel_iteration_range", ranges, [&](std::string text) {
    if (text.find(':') == std::string::npos) return number_ranges(text);
    std::ranges::replace(text, ':', '-');
    notices.push_back(fmt::format("{}: taken as {}, from 1 and with both ends",
                                  job.at("kernel_iteration_range")[0].origin, in_quotes(text)));
    return number_ranges(text);
  });
  if (std::ranges::count(ranges, 0, &records::Range::first) == 0) return ranges;
  const std::string& origin = job.at("kernel_iteration_range")[0].origin;
  std::erase_if(ranges, [](const records::Range& range) { return range.last == 0; });
  if (ranges.empty()) throw std::invalid_argument(origin + ": 0 selects nothing; the first launch is 1");
  for (records::Range& range : ranges) range.first = std::max<uint64_t>(range.first, 1);
  notices.push_back(origin + ": the first launch is 1, so 0 is left out");
  return ranges;
}

// rocprof counts from 0 and leaves the end out.
records::Range dispatch_range(const std::string& text) {
  const size_t colon = text.find(':');
  try {
    const uint64_t first = parse_number(text.substr(0, colon), 0, kLastNumber) + 1;
    if (colon == std::string::npos) return {first, first};
    if (trimmed(text.substr(colon + 1)).empty()) return {.first = first};
    return {first, parse_number(text.substr(colon + 1), first, kLastNumber)};
  } catch (const std::invalid_argument&) {
    throw std::invalid_argument(in_quotes(text) + " is not a range of dispatches: write 3, 3: or 3:9, " +
                                "counting from 0 and leaving the end out");
  }
}

std::vector<uint32_t> gpu_numbers(const std::string& text) {
  std::vector<uint32_t> numbers;
  for (const std::string& word : split_words(text)) numbers.push_back(parse_number(word));
  return numbers;
}

std::string checked_expression(const std::string& expression) {
  const records::KernelMatcher check({.include = expression});
  return expression;
}

Collection chosen_dispatches(const Options& job, std::vector<std::string>& notices) {
  Collection chosen;
  records::KernelFilter& filter = chosen.filter;
  filter.name_form = is_on(job, "mangled_kernels")    ? records::NameForm::kMangled
                     : is_on(job, "truncate_kernels") ? records::NameForm::kTruncated
                                                      : records::NameForm::kDemangled;
  read_option(job, "kernel_include_regex", filter.include, checked_expression);
  read_option(job, "kernel_exclude_regex", filter.exclude, checked_expression);
  filter.launches = launch_ranges(job, notices);
  read_option(job, "range", filter.dispatches, dispatch_range);
  read_option(job, "kernel", filter.substrings, split_words);
  read_option(job, "gpu", chosen.gpus, gpu_numbers);

  Words said;
  for (const char* key :
       {"kernel_include_regex", "kernel_exclude_regex", "kernel_iteration_range", "range", "kernel", "gpu"}) {
    if (job.contains(key)) said.push_back(fmt::format("{} '{}'", key, joined(job.at(key))));
  }
  chosen.choice = fmt::to_string(fmt::join(said, ", "));
  return chosen;
}

std::vector<TraceRequest::Counter> trace_counters(const std::string& text) {
  std::vector<TraceRequest::Counter> counters;
  for (const std::string& word : counter_words(text)) {
    const size_t colon = word.find(':');
    counters.push_back({word.substr(0, colon)});
    if (colon == std::string::npos) continue;
    const std::string mask = lower_case(word.substr(colon + 1));
    counters.back().simd_mask = parse_number(mask.starts_with("0x") ? mask : "0x" + mask, 1, 0xF);
  }
  return counters;
}

TraceRequest trace_request(const Options& job, std::vector<std::string>& notices) {
  const auto between = [](uint32_t least, uint32_t most) {
    return [=](const std::string& text) { return static_cast<uint32_t>(parse_number(text, least, most)); };
  };
  TraceRequest trace;
  trace.serialise_all = is_on(job, "att_serialize_all");
  trace.counts_on_target_only = is_on(job, "att_perfcounter_target_only");
  read_option(job, "att_consecutive_kernels", trace.consecutive_kernels, between(0, UINT32_MAX));
  read_option(job, "att_target_cu", trace.target_cu, between(0, 15));
  read_option(job, "att_shader_engine_mask", trace.engine_mask, between(1, UINT32_MAX));
  read_option(job, "att_simd_select", trace.simd_select, between(0, 0xF));
  read_option(job, "att_buffer_size", trace.buffer_bytes, parse_size);
  read_option(job, "att_gpu_index", trace.gpus, gpu_numbers);
  read_option(job, "att_perfcounters", trace.counters, trace_counters);
  read_option(job, "att_perfcounter_ctrl", trace.counter_period, between(0, 32));
  if (!trace.counters.empty() && trace.counter_period == 0) {
    constexpr uint32_t kUsualPeriod = 8;
    if (job.contains("att_perfcounter_ctrl"))
      throw std::invalid_argument(job.at("att_perfcounters")[0].origin + " needs a period of 1 to 32, not 0");
    trace.counter_period = kUsualPeriod;
  } else if (trace.counters.empty() && trace.counter_period != 0) {
    notices.push_back(job.at("att_perfcounter_ctrl")[0].origin + " has no effect without --att-perfcounters");
    trace.counter_period = 0;
  }
  if (job.contains("att_activity") && whole_number(joined(job.at("att_activity"))) != 0) {
    if (!trace.counters.empty())
      throw std::invalid_argument(job.at("att_activity")[0].origin + " excludes --att-perfcounters");
    read_option(job, "att_activity", trace.counter_period, between(1, 16));
    trace.counters = {{"SQ_BUSY_CU_CYCLES"}, {"SQ_VALU_MFMA_BUSY_CYCLES"}};
    for (const char* unit : {"VALU", "LDS", "VMEM", "FLAT", "SCA", "MISC"}) {
      trace.counters.push_back({std::string("SQ_ACTIVE_INST_") + unit});
    }
  }
  return trace;
}

bool is_reference_clock(const std::string& unit) {
  const std::string name = lower_case(unit);
  if (name != "sclk_cycles" && name != "refclk_cycles")
    throw std::invalid_argument(in_quotes(unit) + " is not sclk_cycles or refclk_cycles");
  return name == "refclk_cycles";
}

SpmRequest spm_request(const Options& job) {
  SpmRequest spm;
  for (const Value& value : job.at("spm"))
    std::ranges::move(counter_requests(value), std::back_inserter(spm.counters));
  if (spm.counters.empty()) throw std::invalid_argument(job.at("spm")[0].origin + " names no counters");
  read_option(job, "spm_sample_interval", spm.interval,
              [](const std::string& text) { return static_cast<uint32_t>(parse_number(text, 1)); });
  read_option(job, "spm_sample_interval_unit", spm.of_reference_clock, is_reference_clock);
  return spm;
}

}  // namespace

std::vector<CounterRequest> counter_requests(const Value& value) {
  constexpr std::string_view kDevice = ":device=";
  std::vector<CounterRequest> requests;
  for (const std::string& word : counter_words(value.text)) {
    const std::string lower = lower_case(word);
    size_t at = lower.find(kDevice);
    const std::string name = word.substr(0, at);
    if (at == std::string::npos) requests.push_back({name, std::nullopt, value.origin});
    while (at != std::string::npos) {
      const size_t start = at + kDevice.size();
      at = lower.find(kDevice, start);
      const auto gpu =
          with_origin(value.origin, [&] { return parse_number(word.substr(start, at - start)); });
      requests.push_back({name, static_cast<uint32_t>(gpu), value.origin});
    }
  }
  return requests;
}

std::vector<records::Range> number_ranges(const std::string& original) {
  std::string text = without_gaps(original, "-", "-");
  std::ranges::replace_if(
      text, [](char letter) { return letter == '[' || letter == ']'; }, ' ');
  std::vector<records::Range> ranges;
  for (const std::string& word : split_words(text)) {
    const size_t dash = word.find('-');
    const auto first = whole_number(word.substr(0, dash), kLastNumber);
    const auto last = whole_number(word.substr(dash + 1), kLastNumber);
    if (!first || !last || *last < *first) {
      throw std::invalid_argument(in_quotes(word) + " is not a number or a rising range, such as 3 or 5-8");
    }
    ranges.push_back({*first, *last});
  }
  return ranges;
}

std::vector<Collection> read_collections(const Options& job, std::vector<std::string>& notices) {
  const Collection chosen = chosen_dispatches(job, notices);
  std::vector<Collection> collections;
  if (job.contains("pmc")) {
    auto& counters = collections.emplace_back(chosen).counters;
    for (const Value& value : job.at("pmc")) {
      std::ranges::move(counter_requests(value), std::back_inserter(counters));
    }
    if (counters.empty()) throw std::invalid_argument(job.at("pmc")[0].origin + " names no counters");
  }
  for (const Value& value : job.contains("set") ? job.at("set") : Values()) {
    if (collections.empty()) collections.push_back(chosen);
    const Words names = split_words(value.text);
    if (names.empty()) throw std::invalid_argument(value.origin + " names no set");
    for (const std::string& name : names)
      collections[0].counters.push_back({.name = name, .origin = value.origin, .is_set = true});
  }
  if (job.contains("pmc_groups")) {
    Collection& turns = collections.emplace_back(chosen);
    for (const Value& group : job.at("pmc_groups")) {
      turns.groups.push_back(counter_requests(group));
      if (turns.groups.back().empty())
        notices.push_back(group.origin + ": a group is empty, so its turn gives no row");
    }
    read_option(job, "pmc_group_interval", turns.group_interval,
                [](const std::string& text) { return parse_number(text, 1); });
  }
  if (job.contains("spm")) collections.emplace_back(chosen).spm = spm_request(job);
  const bool traces = is_on(job, "advanced_thread_trace");
  if (traces) {
    Collection& traced = collections.emplace_back(chosen);
    traced.trace = trace_request(job, notices);
    if (traced.filter.launches.empty() && !job.contains("range")) traced.filter.launches = {{1, 1}};
  }

  for (const auto& [key, values] : job) {
    if (key.starts_with("att_") && key != "att_library_path" && !traces) {
      notices.push_back(values[0].origin + " has no effect without --att");
    } else if (key.starts_with("spm_sample") && !job.contains("spm")) {
      notices.push_back(values[0].origin + " has no effect without --spm");
    } else if (key == "pmc_group_interval" && !job.contains("pmc_groups")) {
      notices.push_back(values[0].origin + " has no effect without pmc_groups");
    }
  }
  if (collections.empty()) {
    if (!chosen.choice.empty()) {
      notices.push_back(
          "filters choose the dispatches for --pmc and --att, and all are timed: no effect from " +
          terminal_text(chosen.choice));
    }
    collections.emplace_back();
  }
  return collections;
}

}  // namespace aqlprof::run
