// NAME_results.json: every value, with the coordinates of each sample.

#include "base/json_writer.h"
#include "profiler/writers/dispatch_json.h"
#include "profiler/writers/sdk_json.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

constexpr int kResultsVersion = 1;

class ResultsJson : public results::Sink {
 public:
  explicit ResultsJson(OutputFile& file)
      : file_(file), folder_(absolute(file.path()).parent_path()), json_(file_) {
    json_.open_object().field("format", "aqlprof-results").field("version", kResultsVersion);
    json_.field("aqlprof_version", AQLPROF_VERSION).line().key("dispatches").open_array();
  }

  void add(const results::Row& row) override {
    sdk_.add(row);
    write_dispatch(json_.line().open_object(), row, folder_);
    json_.key("counters").open_object();
    for (size_t column = 0; column < row.device.columns.size(); ++column) {
      if (!row.has(column)) continue;
      json_.key(row.device.columns[column].quantity.name).open_object();
      json_.field("value", row.values->total(column)).field("samples", row.values->values(column));
      if (row.device.run->simulated) json_.field("origin", name_of(row.device.columns[column].origin));
      json_.close_object();
    }
    json_.close_object().close_object();
  }

  void add_span(const results::Span& span) override {
    sdk_.add_span(span);
    JsonWriter& json = spans_.items().line().open_object().field("process", span.process.index);
    json.field("domain", span.traits().domain).field("name", span.name).field("thread", span.thread);
    json.field("correlation", span.correlation).field("parent", span.parent);
    json.field("start", span.start).field("end", span.end());
    if (span.moves_or_allocates()) json.field("bytes", span.bytes);
    if (span.kind == results::SpanKind::kCopy)
      json.field("stream", span.stream).field("pageable", span.pageable);
    if (span.kind == results::SpanKind::kAllocation) json.field("address", span.address);
    if (span.source != nullptr) json.field("from", span.process.run->label(*span.source));
    if (span.destination != nullptr) json.field("to", span.process.run->label(*span.destination));
    json.close_object();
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
    json_.line().field("simulated", results.simulated()).field("jobs", results.jobs);
    json_.line().key("runs").objects(results.runs, [&](const results::Run& run) { write_run(run); });
    json_.line().key("processes").objects(results.processes, [&](const results::Process& process) {
      json_.field("run", process.run_index).field("job", process.job).field("pid", process.pid);
      json_.field("parent_pid", process.parent_pid).field("command", process.command);
    });
    json_.line().key("gpus").objects(results.devices,
                                     [&](const results::Device& device) { write_gpu(device); });
    sdk_.move_to(json_.line().key("rocprofiler-sdk-tool"));
    json_.line().field("notices", results.all_notices()).close_object();
    file_.write("\n");
    return file_.path();
  }

 private:
  void write_run(const results::Run& run) {
    json_.field("command", run.command).field("host", run.host).field("simulated", run.simulated);
    json_.field("executed", run.executed).field("rank", run.rank).field("passes", run.passes);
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

  void write_gpu(const results::Device& device) {
    json_.field("run", device.process->run_index).field("process", device.process->index);
    json_.field("agent_id", device.run->label(*device.agent)).field("target", device.agent->name);
    json_.field("pid", device.process->pid).field("command", device.process->command);
    json_.key("counters").open_object();
    for (const results::Column& column : device.columns) {
      const metrics::Quantity& quantity = column.quantity;
      json_.line().key(quantity.name).open_object().field("requested", column.requested);
      json_.field("unit", quantity.unit).field("description", quantity.description);
      json_.field("formula", quantity.formula).field("origin", name_of(column.origin));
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
  std::filesystem::path folder_;
  JsonWriter json_;
  WaitingArray spans_;
  WaitingArray samples_;
  SdkJson sdk_;
};

}  // namespace

std::unique_ptr<results::Sink> results_json(OutputFile& file) { return std::make_unique<ResultsJson>(file); }

}  // namespace aqlprof::writers
