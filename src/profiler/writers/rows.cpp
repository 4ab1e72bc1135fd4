// A flat table of the dispatches, as JSON lines: for data frames and for jq.

#include "base/json_writer.h"
#include "profiler/writers/dispatch_json.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

class Rows : public results::Sink {
 public:
  explicit Rows(TextOutput& out) : out_(out) {}

  void add(const results::Row& row) override {
    const results::Device& device = row.device;
    JsonWriter json(out_);
    write_dispatch(json.open_object(), row, {});
    json.field("duration", row.duration()).field("run", device.process->run_index);
    json.field("pid", device.process->pid).field("target", device.agent->name);
    json.field("rank", device.run->rank).field("simulated", device.run->simulated);
    for (size_t column = 0; column < device.columns.size(); ++column) {
      if (row.reports(column)) json.field(device.columns[column].quantity.name, row.values->total(column));
    }
    json.close_object();
    out_.write("\n");
  }

  std::optional<std::filesystem::path> finish(const results::Results&) override { return {}; }

 private:
  TextOutput& out_;
};

}  // namespace

std::unique_ptr<results::Sink> rows(TextOutput& out) { return std::make_unique<Rows>(out); }

}  // namespace aqlprof::writers
