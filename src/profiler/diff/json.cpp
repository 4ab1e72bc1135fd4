#include "base/json_writer.h"
#include "profiler/diff/formats.h"

namespace aqlprof::diff {
namespace {

constexpr int kDiffVersion = 1;
constexpr const char* kOutcomeNames[] = {"pass", "fail", "cannot judge"};
constexpr const char* kVerdictNames[] = {"same", "noise", "changed", "unsure", "incomparable"};

void write_source(JsonWriter& json, const Source& source) {
  json.open_object().field("folder", source.folder).field("commands", source.commands);
  json.field("targets", source.targets).field("simulated", source.machinery != Machinery::kReal);
  json.field("executed", source.machinery == Machinery::kExecuting).close_object();
}

void write_figures(JsonWriter& json, const Figures& figures) {
  if (figures.collected == 0) {
    json.raw("null");
    return;
  }
  json.open_object().field("count", figures.count).field("mean", figures.mean);
  json.field("spread", figures.deviation)
      .field("min", figures.lowest)
      .field("max", figures.highest)
      .close_object();
}

void write_kernel(JsonWriter& json, const KernelChanges& kernel) {
  json.field("name", kernel.name);
  if (!kernel.earlier_name.empty()) json.field("earlier_name", kernel.earlier_name);
  if (!kernel.target.empty()) json.field("target", kernel.target);
  json.key("values").open_object();
  for (const Change& change : kernel.changes) {
    json.line().key(change.name).open_object().field("unit", change.unit);
    write_figures(json.key("before"), change.before);
    write_figures(json.key("after"), change.after);
    if (change.verdict() != Verdict::kIncomparable)
      json.field("change", change.difference())
          .field("percent", change.percent())
          .field("noise", change.noise());
    json.field("verdict", kVerdictNames[static_cast<int>(change.verdict())]).close_object();
  }
  json.close_object();
}

}  // namespace

void write_json(const Comparison& comparison, const Gate& gate, TextOutput& out) {
  JsonWriter json(out);
  json.open_object().field("format", "aqlprof-diff").field("version", kDiffVersion);
  json.field("outcome", kOutcomeNames[static_cast<int>(gate.outcome)]);
  write_source(json.line().key("before"), comparison.before);
  write_source(json.line().key("after"), comparison.after);
  json.line().key("conditions").objects(gate.rulings, [&](const Ruling& ruling) {
    json.field("condition", ruling.condition)
        .field("outcome", kOutcomeNames[static_cast<int>(ruling.outcome)]);
    json.field("kernels_judged", ruling.judged).field("details", ruling.lines);
  });
  const auto kernel = [&](const KernelChanges& one) { write_kernel(json, one); };
  json.line().key("kernels").objects(comparison.kernels, kernel);
  json.line().key("new").objects(comparison.added, kernel);
  json.line().key("missing").objects(comparison.missing, kernel);
  json.line().field("doubts", gate.doubts).line().field("notices", comparison.notices).close_object();
  out.write("\n");
}

}  // namespace aqlprof::diff
