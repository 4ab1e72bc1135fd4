#include "profiler/writers/sdk_json.h"

#include <algorithm>
#include <cmath>

#include "profiler/writers/sdk_objects.h"

namespace aqlprof::writers {
namespace {

constexpr uint32_t kSdkDomains = 33;

// The operations whose numbers scripts may know. Those of calls are given out as they are met.
const std::map<std::string_view, size_t> kFixedOperations = {
    {"KERNEL_DISPATCH_COMPLETE", 2},        {"MEMORY_COPY_HOST_TO_HOST", 1},
    {"MEMORY_COPY_HOST_TO_DEVICE", 2},      {"MEMORY_COPY_DEVICE_TO_HOST", 3},
    {"MEMORY_COPY_DEVICE_TO_DEVICE", 4},    {"MEMORY_ALLOCATION_ALLOCATE", 1},
    {"MEMORY_ALLOCATION_VMEM_ALLOCATE", 2}, {"MEMORY_ALLOCATION_FREE", 3},
    {"MEMORY_ALLOCATION_VMEM_FREE", 4}};

void write_correlation_and_times(JsonWriter& json, const results::Span& span) {
  json.key("correlation_id").open_object().field("internal", span.correlation).field("external", 0);
  json.field("ancestor", span.parent).close_object();
  json.field("start_timestamp", span.start).field("end_timestamp", span.end());
}

void write_dispatch_info(JsonWriter& json, const results::Row& row) {
  const auto write_size = [&](std::string_view name, const std::array<uint32_t, 3>& size) {
    json.key(name).open_object().field("x", size[0]).field("y", size[1]).field("z", size[2]).close_object();
  };
  write_handle(json.key("dispatch_info").open_object(), "agent_id", row.device.agent->node_id);
  write_handle(json, "queue_id", row.dispatch.queue).field("kernel_id", row.kernel_id);
  json.field("dispatch_id", row.id).field("private_segment_size", row.dispatch.scratch_bytes);
  json.field("group_segment_size", row.dispatch.lds_bytes);
  write_size("workgroup_size", row.dispatch.workgroup);
  write_size("grid_size", row.dispatch.grid);
  json.close_object();
}

// Scripts add up a counter's records, so a metric has only one.
bool has_instances(const results::Column& column) { return column.quantity.formula.empty(); }

void write_instance(JsonWriter& json, const metrics::Coordinates& place) {
  json.key("dimensions").open_array();
  for (size_t dimension = 0; dimension < place.size(); ++dimension) {
    if (place[dimension] == metrics::kAbsent) continue;
    json.open_object().field("dimension_name",
                             fmt::format("DIMENSION_{}", metrics::kDimensionNames[dimension]));
    json.field("index", place[dimension]).close_object();
  }
  json.close_array();
}

void write_counters(JsonWriter& json, const results::Device& device) {
  for (size_t i = 0; i < device.columns.size(); ++i) {
    const results::Column& column = device.columns[i];
    if (!column.requested) continue;
    write_handle(json.line().open_object(), "agent_id", device.agent->node_id);
    write_handle(json, "id", sdk_counter_id(device, i)).field("name", column.quantity.name);
    json.field("is_constant", column.quantity.inputs.empty() ? 1 : 0);
    json.field("is_derived", has_instances(column) ? 0 : 1).field("description", column.quantity.description);
    json.field("block", column.block).field("expression", column.quantity.formula);
    json.key("instances")
        .array(has_instances(column) ? column.places : std::vector{metrics::kNowhere},
               [&](const metrics::Coordinates& place) {
                 write_instance(json.open_object(), place);
                 json.close_object();
               });
    json.close_object();
  }
}

void write_timing(JsonWriter& json, const results::Timing& timing) {
  const double total = static_cast<double>(timing.total);
  json.field("count", timing.calls)
      .field("sum", timing.total)
      .field("sqr", timing.squares + total * timing.mean());
  json.field("min", timing.shortest).field("max", timing.longest).field("mean", timing.mean());
  json.field("stddev", timing.deviation()).field("variance", timing.deviation() * timing.deviation());
}

}  // namespace

void SdkJson::add(const results::Row& row) {
  JsonWriter& json = open_record(row.span());
  write_dispatch_info(json, row);
  json.close_object();
  tables_.devices[row.device.index] = &row.device;
  if (!tables_.kernels.contains(row.kernel_id)) {
    tables_.kernels[row.kernel_id] = json_object([&](JsonWriter& kernel) { write_sdk_kernel(kernel, row); });
  }
  if (row.is_counted()) add_counts(row);
}

void SdkJson::add_span(const results::Span& span) {
  JsonWriter& json = open_record(span);
  const auto handle = [](const results::Agent* agent) { return agent == nullptr ? 0 : agent->node_id; };
  if (span.kind == results::SpanKind::kCopy) {
    write_handle(json, "dst_agent_id", handle(span.destination));
    write_handle(json, "src_agent_id", handle(span.source)).field("bytes", span.bytes);
  } else if (span.kind == results::SpanKind::kAllocation) {
    write_handle(json, "agent_id", handle(span.destination));
    write_handle(json, "address", span.address).field("allocation_size", span.bytes);
  } else if (!span.traits().function.empty()) {
    messages_.items()
        .line()
        .open_object()
        .field("key", span.correlation)
        .field("value", span.name)
        .close_object();
  }
  json.close_object();
}

void SdkJson::move_to(JsonWriter& json) {
  finish_process();
  processes_.move_to(json);
}

JsonWriter& SdkJson::open_record(const results::Span& span) {
  if (process_ != &span.process) finish_process();
  process_ = &span.process;
  tables_.start = std::min(tables_.start, span.start);
  tables_.end = std::max(tables_.end, span.end());
  tables_.timings[span.family()][span.name].add(span.duration);

  const std::string_view name =
      span.kind == results::SpanKind::kDispatch ? "KERNEL_DISPATCH_COMPLETE" : span.operation();
  auto& operations = tables_.operations[span.traits().number];
  const auto [operation, is_new] = operations.try_emplace(name, operations.size());
  if (is_new && kFixedOperations.contains(name)) operation->second = kFixedOperations.at(name);

  JsonWriter& json = records_[static_cast<size_t>(span.family())].items().line().open_object();
  json.field("kind", span.traits().number)
      .field("operation", operation->second)
      .field("thread_id", span.thread);
  write_correlation_and_times(json, span);
  return write_handle(json, "stream_id", span.stream);
}

void SdkJson::add_counts(const results::Row& row) {
  JsonWriter& json = counts_.items().line().open_object().field("thread_id", row.dispatch.thread);
  write_correlation_and_times(json.key("dispatch_data").open_object(), row.span());
  write_dispatch_info(json, row);
  write_handle(json.close_object(), "stream_id", row.dispatch.stream);
  // Earlier releases of rocprofv3 had these three, and rocprof-compute reads them.
  json.field("arch_vgpr_count", row.kernel.vgprs).field("sgpr_count", row.kernel.sgprs);
  json.field("lds_block_size_v", row.lds_block_size());
  json.key("records").open_array();
  for (size_t column = 0; column < row.device.columns.size(); ++column) {
    if (!row.reports(column)) continue;
    std::string record =
        fmt::format(R"({{"counter_id":{{"handle":{}}},"value":)", sdk_counter_id(row.device, column));
    const size_t lead = record.size();
    const double total = row.values->total(column);
    const bool by_place = has_instances(row.device.columns[column]);
    for (const double value : by_place ? row.values->values(column) : std::span(&total, 1)) {
      record.resize(lead);
      json.raw(record.append(JsonNumber(std::isfinite(value) ? value : 0).text()) += '}');
    }
  }
  json.close_array().close_object();
}

void SdkJson::finish_process() {
  if (process_ == nullptr) return;
  const results::Run& run = *process_->run;
  JsonWriter& json = processes_.items().line().open_object();
  json.key("metadata").open_object().key("node").open_object().field("hostname", run.host).close_object();
  json.field("pid", process_->pid).field("init_time", tables_.start).field("fini_time", tables_.end);
  json.field("command", process_->command).close_object();
  json.key("agents").objects(run.agents,
                             [&](const results::Agent& agent) { write_sdk_agent(json, run, agent); });
  json.key("counters").open_array();
  for (const auto& [index, device] : tables_.devices) write_counters(json, *device);
  write_strings(json.close_array().line().key("strings"));
  json.key("code_objects").raw("[]").key("host_functions").raw("[]");

  // Scripts take a kernel's id for its place in the list.
  json.key("kernel_symbols").open_array();
  uint64_t next = 0;
  for (const auto& [id, text] : tables_.kernels) {
    constexpr uint32_t kMostKernels = 1 << 22;  // against a damaged id
    for (; next < std::min(id, kMostKernels); ++next)
      json.raw(R"({"kernel_id":0,"kernel_name":"","formatted_kernel_name":""})");
    json.line().raw(text);
    ++next;
  }
  write_summary(json.close_array().line().key("summary"));

  counts_.move_to(json.line().key("callback_records").open_object().key("counter_collection"));
  json.close_object().line().key("buffer_records").open_object();
  for (size_t family = 0; family < records_.size(); ++family) {
    const std::string_view file = results::kFamilies[family].file;
    records_[family].move_to(json.key(file == "kernel" ? "kernel_dispatch" : file));
  }
  for (const char* untraced : {"scratch_memory", "rccl_api", "rocdecode_api", "rocjpeg_api"}) {
    json.key(untraced).raw("[]");
  }
  json.close_object().close_object();
  tables_ = {};
  process_ = nullptr;
}

// A record's kind and operation are places in these lists.
void SdkJson::write_strings(JsonWriter& json) {
  json.open_object().key("buffer_records").open_array();
  for (uint32_t number = 0; number < kSdkDomains; ++number) {
    const auto traits = std::ranges::find(results::kSpanTraits, number, &results::SpanTraits::number);
    std::vector<std::string_view> names;
    for (const auto& [name, place] : tables_.operations[number]) {
      names.resize(std::max(names.size(), place + 1));
      names[place] = name;
    }
    json.open_object().field("kind", traits == results::kSpanTraits.end() ? "" : traits->domain);
    json.field("operations", names).close_object();
  }
  messages_.move_to(json.close_array().key("marker_api"));
  json.close_object();
}

void SdkJson::write_summary(JsonWriter& json) const {
  json.objects(tables_.timings, [&](const auto& family) {
    results::Timing all;
    json.field("domain", names_of(family.first).domain).key("stats").open_object();
    json.key("operations").objects(family.second, [&](const auto& named) {
      write_timing(json.field("key", named.first).key("value").open_object(), named.second);
      json.close_object();
      all.add(named.second);
    });
    write_timing(json, all);
    json.close_object();
  });
}

}  // namespace aqlprof::writers
