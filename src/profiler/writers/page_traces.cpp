// The page's thread traces.

#include "profiler/results/trace_digest.h"
#include "profiler/writers/page_parts.h"
#include "profiler/writers/trace_writer.h"

namespace aqlprof::writers {
namespace {

class TracesPart : public PagePart {
 public:
  void add(const results::Row& row) override {
    for (const results::ThreadTrace& trace : row.traces) {
      if (++seen_ <= kMostTraces) add_trace(row, trace);
    }
  }

  std::vector<std::string> notices() const override {
    std::vector<std::string> all = notices_;
    if (seen_ > kMostTraces) {
      all.push_back(fmt::format("the page shows the first {} of {} thread traces", kMostTraces, seen_));
    }
    return all;
  }

  void write(JsonWriter& json, const results::Results&) override {
    json.key("traces").objects(traces_, [&](const Trace& trace) {
      const decode::Summary& summary = trace.digest.summary;
      json.field("gpu", trace.device).field("kernel", trace.kernel).field("dispatch", trace.dispatch);
      json.field("engine", trace.engine).field("waves", summary.waves).field("peak", summary.peak_waves);
      json.field("step", trace.digest.step);
      json.key("occupancy").array(trace.digest.occupancy, [&](double waves) {
        json.raw(fmt::format("{:.4g}", waves));
      });
      write_instructions(json.key("instructions").open_object(), summary);
      json.close_object();
    });
  }

 private:
  struct Trace {
    size_t device;
    size_t kernel;
    uint64_t dispatch;
    uint32_t engine;
    results::TraceDigest digest;
  };

  static constexpr size_t kMostTraces = 1000;

  void add_trace(const results::Row& row, const results::ThreadTrace& trace) {
    try {
      const results::TraceDigest digest = results::digest_trace(trace.path, row.device.agent->name);
      traces_.push_back({row.device.index, row.name_index, row.id, trace.engine, digest});
      if (digest.first_notice.empty()) return;
      notices_.push_back(fmt::format("{} is incomplete, {}", trace.path.string(), digest.first_notice));
    } catch (const std::exception& error) {
      notices_.push_back(fmt::format("cannot show the trace {}: {}", trace.path.string(), error.what()));
    }
  }

  std::vector<Trace> traces_;
  size_t seen_ = 0;
  std::vector<std::string> notices_;
};

}  // namespace

std::unique_ptr<PagePart> traces_part() { return std::make_unique<TracesPart>(); }

}  // namespace aqlprof::writers
