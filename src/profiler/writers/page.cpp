// The HTML page: the files of page/, round the data that their scripts read.

#include <algorithm>
#include <cmath>
#include <set>

#include "base/escape.h"
#include "profiler/results/trace_digest.h"
#include "profiler/writers/lanes.h"
#include "profiler/writers/trace_writer.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

constexpr std::string_view kMarkup =
#include "embedded/page.html.inc"
    ;
constexpr std::string_view kStyle =
#include "embedded/page.css.inc"
    ;
constexpr std::string_view kScript =
#include "embedded/common.js.inc"
#include "embedded/heatmaps.js.inc"
#include "embedded/tables.js.inc"
#include "embedded/timeline.js.inc"
#include "embedded/traces.js.inc"
// This one runs the others.
#include "embedded/main.js.inc"
    ;

constexpr size_t kMaxTraces = 1000;

// The sums of one counter at each place, for each kernel, over all GPUs of one shape.
struct HeatMap {
  struct Sums {
    uint64_t dispatches = 0;
    std::vector<double> values;
    std::vector<uint64_t> undefined;
  };
  std::map<size_t, Sums> kernels;

  void add(size_t kernel, std::span<const double> values) {
    Sums& sums = kernels[kernel];
    ++sums.dispatches;
    sums.values.resize(values.size());
    for (size_t place = 0; place < values.size(); ++place) {
      if (std::isfinite(values[place])) {
        sums.values[place] += values[place];
      } else {
        sums.undefined.resize(values.size());
        ++sums.undefined[place];
      }
    }
  }
};

class Page : public results::Sink {
 public:
  Page(OutputFile& file, const results::Statistics& statistics)
      : file_(file), json_(file_), statistics_(statistics) {}

  void add(const results::Row& row) override {
    add_span(row.span());
    const std::vector<Link>& links = links_of(row.device);
    for (size_t column = 0; column < links.size(); ++column) {
      if (links[column].map != nullptr && row.has(column)) {
        links[column].map->add(row.name_index, row.values->values(column));
      }
    }
    for (const results::ThreadTrace& trace : row.traces) add_trace(row, trace);
  }

  void add_span(const results::Span& span) override { lanes_.add(span); }

  std::vector<std::string> notices() const override {
    std::vector<std::string> all = notices_;
    if (traces_seen_ > kMaxTraces) {
      all.push_back(fmt::format("the page shows the first {} of {} thread traces", kMaxTraces, traces_seen_));
    }
    if (lanes_.stride() > 1) {
      all.push_back(fmt::format("the page's timeline draws up to {} dispatches as one", lanes_.stride()));
    }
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
    copy_up_to("@script@");
    file_.write(kScript);
    file_.write(rest);
    return file_.path();
  }

 private:
  struct MapKey {
    size_t counter;
    std::string target;
    std::vector<metrics::Coordinates> places;
    auto operator<=>(const MapKey&) const = default;
  };
  // From a device's column to what all devices share.
  struct Link {
    size_t counter;
    HeatMap* map;
  };
  struct Trace {
    size_t device;
    size_t kernel;
    uint64_t dispatch;
    uint32_t engine;
    results::TraceDigest digest;
  };

  const std::vector<Link>& links_of(const results::Device& device) {
    const auto [entry, is_new] = links_.try_emplace(device.index);
    if (!is_new) return entry->second;
    for (const results::Column& column : device.columns) {
      const auto name = [](const results::Column& each) { return each.quantity.name; };
      const size_t counter = std::ranges::find(counters_, column.quantity.name, name) - counters_.begin();
      if (counter == counters_.size()) counters_.push_back(column);
      counters_[counter].requested |= column.requested;
      const bool has_map = column.places.size() > (column.quantity.formula.empty() ? 0 : 1);
      entry->second.push_back(
          {counter, has_map ? &maps_[{counter, device.agent->name, column.places}] : nullptr});
    }
    return entry->second;
  }

  void add_trace(const results::Row& row, const results::ThreadTrace& trace) {
    if (++traces_seen_ > kMaxTraces) return;
    try {
      const results::TraceDigest digest = results::digest_trace(trace.path, row.device.agent->name);
      traces_.push_back({row.device.index, row.name_index, row.id, trace.engine, digest});
      if (digest.first_notice.empty()) return;
      notices_.push_back(fmt::format("{} is incomplete, {}", trace.path.string(), digest.first_notice));
    } catch (const std::exception& error) {
      notices_.push_back(fmt::format("cannot show the trace {}: {}", trace.path.string(), error.what()));
    }
  }

  void write_data(const results::Results& results) {
    json_.open_object();
    write_head(results);
    json_.field("kernels", results.names);
    json_.key("short_names").array(results.names, [&](const std::string& name) {
      json_.value(records::displayed_name(name, results::NameForm::kTruncated));
    });
    json_.key("gpus").objects(results.devices, [&](const results::Device& device) {
      json_.field("label", device.label).field("target", device.agent->name).field("host", device.run->host);
      json_.field("product", device.run->product_name(*device.agent));
    });
    json_.key("counters").objects(counters_, [&](const results::Column& column) {
      json_.field("name", column.quantity.name).field("unit", column.quantity.unit);
      json_.field("description", column.quantity.description).field("formula", column.quantity.formula);
      json_.field("requested", column.requested);
    });
    json_.key("totals").objects(statistics_.totals(),
                                [&](const auto& each) { write_total(each.first, each.second); });
    json_.key("maps").objects(maps_, [&](const auto& each) { write_map(each.first, each.second); });
    json_.key("traces").objects(traces_, [&](const Trace& trace) { write_trace(trace); });
    lanes_.write(json_.key("lanes"));
    json_.close_object();
  }

  void write_head(const results::Results& results) {
    std::set<std::string> commands;
    std::set<uint32_t> ranks;
    size_t passes = 0;
    for (const results::Run& run : results.runs) {
      commands.insert(command_line(run.command));
      if (run.rank) ranks.insert(*run.rank);
      passes = std::max(passes, run.passes);
    }
    json_.field("version", AQLPROF_VERSION)
        .field("simulated", results.simulated())
        .field("commands", commands);
    json_.field("ranks", ranks.size()).field("passes", passes).field("notices", results.all_notices());
  }

  void write_total(const results::Statistics::Key& key, const results::KernelTotal& total) {
    json_.field("gpu", key.device).field("kernel", key.name_index).field("calls", total.timing.calls);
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
      json_.field(std::to_string(links_.at(key.device)[column].counter),
                  std::array{static_cast<double>(value.defined), value.sum, value.lowest, value.highest});
    }
    json_.close_object();
  }

  void write_map(const MapKey& key, const HeatMap& map) {
    json_.field("counter", key.counter).field("target", key.target).field("places", key.places);
    json_.key("kernels").objects(map.kernels, [&](const auto& each) {
      json_.field("kernel", each.first).field("dispatches", each.second.dispatches);
      json_.field("sums", each.second.values).field("undefined", each.second.undefined);
    });
  }

  void write_trace(const Trace& trace) {
    const decode::Summary& summary = trace.digest.summary;
    json_.field("gpu", trace.device).field("kernel", trace.kernel).field("dispatch", trace.dispatch);
    json_.field("engine", trace.engine).field("waves", summary.waves).field("peak", summary.peak_waves);
    json_.field("step", trace.digest.step);
    json_.key("occupancy").array(trace.digest.occupancy, [&](double waves) {
      json_.raw(fmt::format("{:.4g}", waves));
    });
    write_instructions(json_.key("instructions").open_object(), summary);
    json_.close_object();
  }

  OutputFile& file_;
  JsonWriter json_;
  const results::Statistics& statistics_;
  Lanes lanes_;
  std::vector<results::Column> counters_;  // of all devices, each name once
  std::map<size_t, std::vector<Link>> links_;
  std::map<MapKey, HeatMap> maps_;
  std::vector<Trace> traces_;
  size_t traces_seen_ = 0;
  std::vector<std::string> notices_;
};

}  // namespace

std::unique_ptr<results::Sink> html_page(OutputFile& file, const results::Statistics& statistics) {
  return std::make_unique<Page>(file, statistics);
}

}  // namespace aqlprof::writers
