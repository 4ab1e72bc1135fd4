// The tables of rocprofv3's databases, version 3. Its readers join several files' tables column by column, so
// each has all its columns, in their order.

#include "profiler/writers/rocpd_schema.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "base/words.h"

namespace aqlprof::writers {
namespace {

constexpr std::string_view kViews =
#include "embedded/rocpd_views.sql.inc"
    ;

struct RocpdTable {
  std::string_view name;
  std::string_view columns;  // after id and guid; integers, but for :t (text), :j (JSON) and :r (real)
};

// The ids of these are a process's own numbers, so several processes may share one.
constexpr RocpdTable kDescriptions[] = {
    {"string", "string:t"},
    {"info_node",
     "hash machine_id:t system_name:t hostname:t release:t version:t hardware_name:t domain_name:t"},
    {"info_process", "nid ppid pid init fini start end command:t environment:j extdata:j"},
    {"info_thread", "nid ppid pid tid name:t start end extdata:j"},
    {"info_agent",
     "nid pid type:t absolute_index logical_index type_index uuid name:t model_name:t vendor_name:t "
     "product_name:t user_name:t extdata:j"},
    {"info_queue", "nid pid name:t extdata:j"},
    {"info_stream", "nid pid name:t extdata:j"},
    {"info_pmc",
     "nid pid agent_id target_arch:t event_code instance_id name:t symbol:t description:t long_description:t "
     "component:t units:t value_type:t block:t expression:t is_constant is_derived extdata:j"},
    {"info_code_object", "nid pid agent_id uri:t load_base load_size load_delta storage_type:t extdata:j"},
    {"info_kernel_symbol",
     "nid pid code_object_id kernel_name:t display_name:t kernel_object kernarg_segment_size "
     "kernarg_segment_alignment group_segment_size private_segment_size sgpr_count arch_vgpr_count "
     "accum_vgpr_count extdata:j"},
    {"track", "nid pid tid name_id extdata:j"},
};

constexpr RocpdTable kRecords[] = {
    {"event", "category_id stack_id parent_stack_id correlation_id call_stack:j line_info:j extdata:j"},
    {"arg", "event_id position type:t name:t value:t extdata:j"},
    {"pmc_event", "event_id pmc_id value:r extdata:j"},
    {"region", "nid pid tid start end name_id event_id extdata:j"},
    {"sample", "track_id timestamp event_id extdata:j"},
    {"kernel_dispatch",
     "nid pid tid agent_id kernel_id dispatch_id queue_id stream_id start end private_segment_size "
     "group_segment_size workgroup_size_x workgroup_size_y workgroup_size_z grid_size_x grid_size_y "
     "grid_size_z region_name_id event_id extdata:j"},
    {"memory_copy",
     "nid pid tid start end name_id dst_agent_id dst_address src_agent_id src_address size queue_id "
     "stream_id region_name_id event_id extdata:j"},
    {"memory_allocate",
     "nid pid tid agent_id type:t level:t start end address size queue_id stream_id event_id extdata:j"},
};

std::string_view column_type(std::string_view column) {
  if (column.ends_with(":j")) return "TEXT NOT NULL DEFAULT '{}'";
  return column.ends_with(":t") ? "TEXT" : column.ends_with(":r") ? "REAL" : "INTEGER";
}

std::string table_and_view(const RocpdTable& table, std::string_view key, const std::string& suffix) {
  std::string columns;
  for (const std::string& column : split_words(table.columns)) {
    columns += fmt::format("\"{}\" {}, ", column.substr(0, column.find(':')), column_type(column));
  }
  return fmt::format(
      "CREATE TABLE rocpd_{0}{1} (id INTEGER NOT NULL, {2}PRIMARY KEY ({3}));"
      "CREATE VIEW rocpd_{0} AS SELECT * FROM rocpd_{0}{1};",
      table.name, suffix, (table.name == "metadata" ? "" : "guid TEXT NOT NULL, ") + columns, key);
}

}  // namespace

std::string rocpd_suffix(std::string guid) {
  std::ranges::replace(guid, '-', '_');
  return '_' + guid;
}

std::string rocpd_schema(const std::string& guid) {
  const std::string suffix = rocpd_suffix(guid);
  std::string text = table_and_view({"metadata", "tag:t value:t"}, "id", suffix);
  for (const RocpdTable& table : kDescriptions) text += table_and_view(table, "id, guid", suffix);
  for (const RocpdTable& table : kRecords) text += table_and_view(table, "id", suffix);
  text += fmt::format(
      "INSERT INTO rocpd_metadata{0} (tag, value) VALUES ('schema_version', '3'), ('uuid', '{0}'), "
      "('guid', '{1}'), ('aqlprof_version', '{2}');",
      suffix, guid, AQLPROF_VERSION);
  return text + std::string(kViews);
}

}  // namespace aqlprof::writers
