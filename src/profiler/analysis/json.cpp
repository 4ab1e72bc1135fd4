#include "profiler/analysis/writers.h"

namespace aqlprof::analysis {
namespace {

constexpr int kAnalysisVersion = 1;

void write_figures(JsonWriter& json, const std::vector<Figure>& figures) {
  json.objects(figures, [&](const Figure& figure) {
    json.field("name", figure.name)
        .field("title", figure.title)
        .field("unit", figure.unit)
        .field("value", figure.value);
  });
}

void write_findings(JsonWriter& json, const std::vector<Finding>& findings) {
  json.objects(findings, [&](const Finding& finding) {
    json.field("name", finding.name).field("title", finding.title).field("cost", finding.cost);
    json.field("seen", finding.seen).field("why", finding.why).field("advice", finding.advice);
  });
}

void write_times_spent(JsonWriter& json, const std::vector<TimeSpent>& all) {
  json.objects(all, [&](const TimeSpent& each) {
    json.field("name", each.name).field("count", each.count).field("time", each.time);
  });
}

void write_wall_time(JsonWriter& json, const WallTime& wall) {
  json.field("process", wall.process).field("time", wall.time);
  write_figures(json.key("parts"), wall.parts);
  write_figures(json.key("figures"), wall.figures);
  write_times_spent(json.key("calls"), wall.calls);
  write_times_spent(json.key("ranges"), wall.ranges);
  write_findings(json.key("findings"), wall.findings);
  json.field("unchecked", wall.unchecked).field("caveats", wall.caveats);
}

void write_kernel(JsonWriter& json, const KernelAnalysis& kernel) {
  json.field("name", kernel.name).field("gpu", kernel.gpu).field("dispatches", kernel.dispatches);
  json.field("time", kernel.time)
      .field("share", kernel.share)
      .field("bound", kernel.bound)
      .field("evidence", kernel.evidence);
  json.field("bytes_read", kernel.bytes_read).field("bytes_written", kernel.bytes_written);
  json.field("occupancy_limiter", kernel.occupancy_limiter);
  write_findings(json.key("findings"), kernel.findings);
  json.key("levels").objects(kernel.levels, [&](const Level& level) {
    json.field("name", level.name).field("title", level.title).field("bytes", level.bytes);
    json.field("hit_rate", level.hit_rate).field("rate", level.rate).field("peak", level.peak);
  });
  const Roofline& roofline = kernel.roofline;
  json.key("roofline").open_object().field("unit", roofline.unit).field("work", roofline.work);
  write_figures(json.field("rate", roofline.rate).field("peak", roofline.peak).key("ceilings"),
                roofline.ceilings);
  json.close_object().key("panels").objects(kernel.panels, [&](const Panel& panel) {
    write_figures(json.field("name", panel.name).field("title", panel.title).key("figures"), panel.figures);
  });
  json.field("unchecked", kernel.unchecked).field("missing", kernel.missing).field("command", kernel.command);
}

}  // namespace

void write_json(JsonWriter& json, const Analysis& analysis) {
  json.open_object().field("format_version", kAnalysisVersion).field("origin", analysis.origin);
  json.field("notices", analysis.notices).key("gpus").objects(analysis.gpus, [&](const GpuSummary& gpu) {
    json.field("name", gpu.name).field("target", gpu.target).field("uncheckable", gpu.uncheckable);
    write_figures(json.key("peaks"), gpu.peaks);
  });
  json.key("wall_times").objects(analysis.wall_times, [&](const WallTime& wall) {
    write_wall_time(json, wall);
  });
  json.field("trace_command", analysis.trace_command).field("grouped_by", analysis.grouped_by);
  json.key("kernels").objects(analysis.kernels,
                              [&](const KernelAnalysis& kernel) { write_kernel(json, kernel); });
  json.close_object();
}

}  // namespace aqlprof::analysis
