#include "profiler/writers/sdk_objects.h"

#include "profiler/records/kernel_name.h"

namespace aqlprof::writers {

JsonWriter& write_handle(JsonWriter& json, std::string_view name, uint64_t number) {
  return json.key(name).open_object().field("handle", number).close_object();
}

void write_sdk_agent(JsonWriter& json, const results::Run& run, const results::Agent& agent) {
  write_handle(json, "id", agent.node_id).field("type", agent.is_gpu ? 2 : 1);
  json.field("node_id", agent.node_id).field("logical_node_id", agent.logical_node_id);
  json.field("logical_node_type_id", agent.type_index).field("name", agent.name);
  json.field("gpu_index", agent.is_gpu ? int64_t{agent.type_index} : -1);
  json.field("vendor_name", agent.vendor_name).field("product_name", run.product_name(agent));
  json.field("model_name", agent.model_name);
  for (const auto& [key, value] : agent.properties) json.field(key, value);
}

void write_sdk_kernel(JsonWriter& json, const results::Row& row) {
  const records::Kernel& kernel = row.kernel;
  json.field("kernel_id", row.kernel_id).field("kernel_name", kernel.symbol);
  json.field("formatted_kernel_name", row.name);
  json.field("demangled_kernel_name", records::displayed_name(kernel.symbol, results::NameForm::kDemangled));
  json.field("truncated_kernel_name", records::displayed_name(kernel.symbol, results::NameForm::kTruncated));
  json.field("group_segment_size", kernel.lds_bytes).field("private_segment_size", kernel.scratch_bytes);
  json.field("sgpr_count", kernel.sgprs).field("arch_vgpr_count", kernel.vgprs);
  json.field("accum_vgpr_count", kernel.agprs);
}

}  // namespace aqlprof::writers
