// The HTML page: the files of page/, round the data that their scripts read.

#include <algorithm>
#include <set>

#include "base/escape.h"
#include "profiler/records/kernel_name.h"
#include "profiler/writers/page_parts.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

constexpr std::string_view kMarkup =
#include "embedded/page.html.inc"
    ;
constexpr std::string_view kStyle =
#include "embedded/page.css.inc"
    ;
constexpr std::string_view kScripts[] = {
#include "embedded/common.js.inc"
    ,
#include "embedded/code.js.inc"
#include "embedded/comparison.js.inc"
#include "embedded/findings.js.inc"
#include "embedded/heatmaps.js.inc"
#include "embedded/tables.js.inc"
    ,
#include "embedded/lanes.js.inc"
#include "embedded/timeline.js.inc"
#include "embedded/traces.js.inc"
// This one runs the others.
#include "embedded/main.js.inc"
};

class Page : public results::Sink {
 public:
  Page(OutputFile& file, const results::Statistics& statistics,
       const std::vector<std::filesystem::path>& records)
      : file_(file), json_(file_), statistics_(statistics) {
    parts_.push_back(heat_maps_part(counters_));
    parts_.push_back(traces_part());
    parts_.push_back(code_part(records));
    parts_.push_back(findings_part());
    parts_.push_back(comparison_part());
    parts_.push_back(timeline_part(details_));
    parts_.push_back(series_part(counters_));
  }

  void add(const results::Row& row) override {
    for (const auto& part : parts_) part->add(row);
  }

  void add_span(const results::Span& span) override {
    for (const auto& part : parts_) part->add_span(span);
  }

  void add_sample(const results::TimedSample& sample) override {
    for (const auto& part : parts_) part->add_sample(sample);
  }

  std::vector<std::string> notices() const override {
    std::vector<std::string> all;
    for (const auto& part : parts_) std::ranges::copy(part->notices(), std::back_inserter(all));
    return all;
  }

  std::optional<std::filesystem::path> finish(const results::Results& results) override {
    std::string_view rest = kMarkup;
    const auto copy_up_to = [&](std::string_view marker) {
      const size_t at = rest.find(marker);
      file_.write(rest.substr(0, at));
      rest.remove_prefix(at + marker.size());
    };
    copy_up_to("@style@");
    file_.write(kStyle);
    copy_up_to("@data@");
    write_data(results);
    copy_up_to("@details@");
    details_.move_to(file_);
    copy_up_to("@script@");
    for (const std::string_view script : kScripts) file_.write(script);
    file_.write(rest);
    return file_.path();
  }

 private:
  void write_data(const results::Results& results) {
    json_.open_object();
    write_head(results);
    json_.field("kernels", results.names);
    json_.key("short_names").array(results.names, [&](const std::string& name) {
      // A range's text is no function's name.
      json_.value(name.ends_with(')') ? records::displayed_name(name, results::NameForm::kTruncated) : name);
    });
    json_.key("processes").objects(results.processes, [&](const results::Process& process) {
      json_.field("label", process.label).field("job", process.job).field("rank", process.run->rank);
    });
    json_.key("gpus").objects(results.devices, [&](const results::Device& device) {
      json_.field("label", device.label).field("target", device.agent->name).field("host", device.run->host);
      json_.field("product", device.run->product_name(*device.agent)).field("process", device.process->index);
      json_.field("counters", counters_.of(device));
    });
    counters_.write(json_.key("counters"));
    json_.key("totals").objects(statistics_.totals(), [&](const auto& each) {
      write_total(results.devices[each.first.device], each.first.name_index, each.second);
    });
    for (const auto& part : parts_) part->write(json_, results);
    json_.close_object();
  }

  void write_head(const results::Results& results) {
    std::set<std::string> commands;
    size_t passes = 0;
    for (const results::Run& run : results.runs) {
      commands.insert(command_line(run.command));
      passes = std::max(passes, run.passes);
    }
    json_.field("version", AQLPROF_VERSION).field("commands", commands).field("jobs", results.jobs);
    json_.field("simulated", results.simulated()).field("executed", results.executed());
    json_.field("passes", passes).field("notices", results.all_notices());
  }

  void write_total(const results::Device& device, size_t name_index, const results::KernelTotal& total) {
    json_.field("gpu", device.index).field("kernel", name_index).field("calls", total.timing.calls);
    json_.field("time", total.timing.total).field("shortest", total.timing.shortest);
    json_.field("longest", total.timing.longest);
    if (total.occupancy) {
      json_.key("occupancy").open_object().field("lowest", total.occupancy->lowest.share);
      json_.field("highest", total.occupancy->highest).field("limiter", total.occupancy->lowest.limiter);
      json_.close_object();
    }
    json_.key("values").open_object();
    for (size_t column = 0; column < total.values.size(); ++column) {
      const results::ValueTotal& value = total.values[column];
      if (value.collected == 0) continue;
      json_.field(std::to_string(counters_.of(device)[column]),
                  std::array{static_cast<double>(value.defined), value.sum, value.lowest, value.highest});
    }
    json_.close_object();
  }

  OutputFile& file_;
  JsonWriter json_;
  const results::Statistics& statistics_;
  PageCounters counters_;
  WaitingText details_;
  std::vector<std::unique_ptr<PagePart>> parts_;
};

}  // namespace

std::unique_ptr<results::Sink> html_page(OutputFile& file, const results::Statistics& statistics,
                                         const std::vector<std::filesystem::path>& records) {
  return std::make_unique<Page>(file, statistics, records);
}

}  // namespace aqlprof::writers
