#include "profiler/writers/dispatch_json.h"

namespace aqlprof::writers {

void write_dispatch(JsonWriter& json, const results::Row& row, const std::filesystem::path& folder) {
  const records::Dispatch& dispatch = row.dispatch;
  json.field("id", row.id).field("gpu", row.device.index);
  json.field("kernel", row.name).field("kernel_id", row.kernel_id).field("launch", dispatch.launch);
  json.field("queue", dispatch.queue).field("thread", dispatch.thread);
  json.field("correlation", row.correlation()).field("stream", dispatch.stream);
  if (row.range != nullptr) json.field("range", *row.range);
  json.field("start", dispatch.start).field("end", dispatch.end);
  json.field("grid", dispatch.grid).field("workgroup", dispatch.workgroup);
  json.field("lds_bytes", dispatch.lds_bytes).field("scratch_bytes", dispatch.scratch_bytes);
  json.field("vgprs", row.kernel.vgprs).field("agprs", row.kernel.agprs).field("sgprs", row.kernel.sgprs);
  json.field("wave_size", row.kernel.wave_size).field("matched", row.matched);
  if (row.occupancy) json.field("occupancy", row.occupancy->share).field("limiter", row.occupancy->limiter);
  if (row.traces.empty()) return;
  json.key("thread_traces").array(row.traces, [&](const results::ThreadTrace& trace) {
    const std::string file = folder.empty() ? trace.path : proximate(trace.path, folder);
    json.open_object().field("engine", trace.engine).field("file", file).close_object();
  });
}

}  // namespace aqlprof::writers
