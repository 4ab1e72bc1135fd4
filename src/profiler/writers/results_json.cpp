// NAME_results.json: every value, with the coordinates of each sample.

#include <algorithm>

#include "base/json_writer.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

constexpr int kResultsVersion = 1;

class ResultsJson : public results::Sink {
 public:
  explicit ResultsJson(OutputFile& file) : file_(file), json_(file_) {
    json_.open_object().field("format", "aqlprof-results").field("version", kResultsVersion);
    json_.field("aqlprof_version", AQLPROF_VERSION).line().key("dispatches").open_array();
  }

  void add(const results::Row& row) override {
    const records::Dispatch& dispatch = row.dispatch;
    json_.line().open_object().field("id", row.id).field("gpu", row.device.index);
    json_.field("kernel", row.name).field("kernel_id", dispatch.kernel).field("launch", dispatch.launch);
    json_.field("queue", dispatch.queue).field("thread", dispatch.thread);
    json_.field("start", dispatch.start).field("end", dispatch.end);
    json_.field("grid", dispatch.grid).field("workgroup", dispatch.workgroup);
    json_.field("lds_bytes", dispatch.lds_bytes).field("scratch_bytes", dispatch.scratch_bytes);
    json_.field("vgprs", row.kernel.vgprs).field("agprs", row.kernel.agprs).field("sgprs", row.kernel.sgprs);
    json_.field("wave_size", row.kernel.wave_size).field("matched", row.matched);
    if (row.occupancy)
      json_.field("occupancy", row.occupancy->share).field("limiter", row.occupancy->limiter);

    json_.key("counters").open_object();
    for (size_t column = 0; column < row.device.columns.size(); ++column) {
      if (!row.has(column)) continue;
      json_.key(row.device.columns[column].quantity.name).open_object();
      json_.field("value", row.values->total(column)).field("samples", row.values->values(column));
      json_.close_object();
    }
    json_.close_object();

    if (!row.traces.empty()) {
      json_.key("thread_traces").objects(row.traces, [&](const results::ThreadTrace& trace) {
        const auto folder = std::filesystem::absolute(file_.path()).parent_path();
        json_.field("engine", trace.engine)
            .field("file", std::filesystem::proximate(trace.path, folder).string());
      });
    }
    json_.close_object();
  }

  void add_span(const results::Span& span) override {
    JsonWriter& json = spans_.items().line().open_object().field("gpu", span.device.index);
    json.field("track", span.track.title()).field("category", span.category).field("name", span.name);
    json.field("start", span.start).field("end", span.start + span.duration).close_object();
  }

  void add_sample(const results::TimedSample& sample) override {
    JsonWriter& json = samples_.items().line().open_object().field("gpu", sample.device.index);
    json.field("counter", sample.device.columns[sample.column].quantity.name);
    json.field("time", sample.time).field("value", sample.value).close_object();
  }

  std::optional<std::filesystem::path> finish(const results::Results& results) override {
    json_.close_array();
    if (!spans_.empty()) spans_.move_to(json_.line().key("spans"));
    if (!samples_.empty()) samples_.move_to(json_.line().key("timed_samples"));
    json_.line().field("simulated", results.simulated());
    json_.line().key("runs").objects(results.runs, [&](const results::Run& run) { write_run(run); });
    json_.line().key("gpus").objects(results.devices,
                                     [&](const results::Device& device) { write_gpu(device, results); });
    json_.line().field("notices", results.all_notices()).close_object();
    file_.write("\n");
    return file_.path();
  }

 private:
  void write_run(const results::Run& run) {
    json_.field("command", run.command).field("host", run.host).field("simulated", run.simulated);
    json_.field("rank", run.rank).field("passes", run.passes);
    json_.key("agents").objects(run.agents, [&](const results::Agent& agent) {
      json_.field("agent_id", run.label(agent)).field("type", agent.is_gpu ? "GPU" : "CPU");
      json_.field("node_id", agent.node_id)
          .field("name", agent.name)
          .field("product_name", run.product_name(agent));
      json_.key("properties").open_object();
      for (const auto& [key, value] : agent.properties) json_.field(key, value);
      json_.close_object();
    });
  }

  void write_gpu(const results::Device& device, const results::Results& results) {
    const auto run =
        std::ranges::find(results.runs, device.run, [](const results::Run& each) { return &each; });
    json_.field("run", run - results.runs.begin()).field("agent_id", run->label(*device.agent));
    json_.field("target", device.agent->name).field("pid", device.pid).field("command", device.command);
    json_.key("counters").open_object();
    for (const results::Column& column : device.columns) {
      const metrics::Quantity& quantity = column.quantity;
      json_.line().key(quantity.name).open_object().field("requested", column.requested);
      json_.field("unit", quantity.unit).field("description", quantity.description);
      json_.field("formula", quantity.formula);
      json_.key("coordinates").array(column.places, [&](const auto& place) { write_place(place); });
      json_.close_object();
    }
    json_.close_object();
  }

  void write_place(const metrics::Coordinates& place) {
    json_.open_object();
    for (size_t dimension = 0; dimension < place.size(); ++dimension) {
      if (place[dimension] != metrics::kAbsent)
        json_.field(metrics::kDimensionNames[dimension], place[dimension]);
    }
    json_.close_object();
  }

  OutputFile& file_;
  JsonWriter json_;
  WaitingArray spans_;
  WaitingArray samples_;
};

}  // namespace

std::unique_ptr<results::Sink> results_json(OutputFile& file) { return std::make_unique<ResultsJson>(file); }

}  // namespace aqlprof::writers
