// NAME_results.db: rocprofv3's SQLite database, with all processes and passes in one.

#include <unistd.h>

#include <cmath>
#include <map>
#include <random>
#include <set>
#include <unordered_map>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/results/database.h"
#include "profiler/writers/rocpd_schema.h"
#include "profiler/writers/sdk_objects.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

std::string new_guid() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:04x}{:08x}", random(), random() & 0xffff,
                     random() & 0xfff, random() & 0xfff, random() & 0xffff, random());
}

std::string details_of(const results::Span& span) {
  if (!span.traits().function.empty()) return R"({"message":)" + json_string(span.name) + '}';
  return span.pageable ? R"({"pageable":true})" : "{}";
}

// SQLite needs a file with a name. This one has it only while it is being opened.
class DraftDatabase {
 public:
  explicit DraftDatabase(const std::string& failure) {
    std::string name = std::filesystem::temp_directory_path() / "aqlprof-XXXXXX";
    file_ = checked(fdopen(mkstemp(name.data()), "r"), failure + ": cannot create " + name);
    const std::unique_ptr<const char, int (*)(const char*)> named(name.c_str(), unlink);
    database_.emplace(name, results::Database::Access::kWrite, failure);
    database_->execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
  }

  const results::Database& database() const { return *database_; }

  void copy_to(TextOutput& out) const {
    database_->execute("COMMIT");
    read_pieces(file_.get(), "cannot read a temporary file", [&](auto piece) {
      out.write({reinterpret_cast<const char*>(piece.data()), piece.size()});
    });
  }

 private:
  File file_;
  std::optional<results::Database> database_;
};

class Rocpd : public results::Sink {
 public:
  explicit Rocpd(OutputFile& file) : file_(file), draft_("cannot write " + file.path().string()) {
    draft_.database().execute(rocpd_schema(guid_));
  }

  void add(const results::Row& row) override {
    const results::Span span = row.span();
    const records::Dispatch& dispatch = row.dispatch;
    const uint64_t event = add_event(span, "{}");
    describe_kernel(row);
    if (is_new("queue", span.queue)) describe("info_queue", "id name", span.queue, span.track().title());
    describe("kernel_dispatch",
             "tid agent_id kernel_id dispatch_id queue_id stream_id start end private_segment_size "
             "group_segment_size workgroup_size_x workgroup_size_y workgroup_size_z grid_size_x grid_size_y "
             "grid_size_z region_name_id event_id",
             span.thread, row.device.agent->node_id, row.kernel_id, row.id, span.queue, stream_id(span),
             span.start, span.end(), dispatch.scratch_bytes, dispatch.lds_bytes, dispatch.workgroup[0],
             dispatch.workgroup[1], dispatch.workgroup[2], dispatch.grid[0], dispatch.grid[1],
             dispatch.grid[2], string_id(row.range != nullptr ? *row.range : row.name), event);
    for (size_t column = 0; column < row.device.columns.size(); ++column) {
      if (row.reports(column)) add_reading(event, row.device, column, row.values->total(column));
    }
  }

  void add_span(const results::Span& span) override {
    const results::SpanTraits& traits = span.traits();
    const uint64_t event = add_event(span, details_of(span));
    const auto id_of = [](const results::Agent* agent) {
      return agent == nullptr ? std::nullopt : std::optional(agent->node_id);
    };
    if (span.kind == results::SpanKind::kCopy) {
      describe("memory_copy", "tid start end name_id dst_agent_id src_agent_id size stream_id event_id",
               span.thread, span.start, span.end(), string_id(span.name), id_of(span.destination),
               id_of(span.source), span.bytes, stream_id(span), event);
    } else if (span.kind == results::SpanKind::kAllocation) {
      describe("memory_allocate", "tid agent_id type level start end address size event_id", span.thread,
               id_of(span.destination), span.name.ends_with("FREE") ? "FREE" : "ALLOC",
               span.name.find("VMEM") == std::string::npos ? "REAL" : "VIRTUAL", span.start, span.end(),
               span.address, span.bytes, event);
    } else if (span.kind == results::SpanKind::kMark) {
      add_moment(traits.domain, span.thread, span.start, event);
    } else {
      describe("region", "tid start end name_id event_id", span.thread, span.start, span.end(),
               string_id(span.operation()), event);
    }
  }

  void add_sample(const results::TimedSample& sample) override {
    enter(*sample.device.process);
    insert("event", "id category_id", ++last_event_, string_id("SPM"));
    add_moment(sample.device.columns[sample.column].quantity.name, process_->pid, sample.time, last_event_);
    add_reading(last_event_, sample.device, sample.column, sample.value);
  }

  std::optional<std::filesystem::path> finish(const results::Results& results) override {
    leave();
    results::Statement note(draft_.database(),
                            "INSERT INTO rocpd_metadata" + suffix_ + " (tag, value) VALUES (?, ?)");
    note.run("simulated", results.simulated() ? "true" : "false");
    note.run("executed", results.executed() ? "true" : "false");
    for (const std::string& notice : results.all_notices()) note.run("notice", valid_utf8(notice));
    // The view of counters finds a dispatch by its event.
    draft_.database().execute("CREATE INDEX dispatch_of_event ON rocpd_kernel_dispatch" + suffix_ +
                              " (event_id)");
    draft_.copy_to(file_);
    return file_.path();
  }

 private:
  // `columns` is a literal.
  template <typename... Values>
  void insert(const char* table, const char* columns, const Values&... values) {
    statement(table, "", columns).run(guid_, values...);
  }

  // The same, for a table that names the host and the process.
  template <typename... Values>
  void describe(const char* table, const char* columns, const Values&... values) {
    statement(table, "nid pid", columns).run(guid_, host_, process_->pid, values...);
  }

  results::Statement& statement(const char* table, const char* leading, const char* columns) {
    const auto found = statements_.find({table, columns});
    if (found != statements_.end()) return found->second;
    std::string names = "guid";
    std::string marks = "?";
    for (const std::string& column : split_words(fmt::format("{} {}", leading, columns))) {
      names += ", \"" + column + '"';
      marks += ", ?";
    }
    const std::string text =
        fmt::format("INSERT INTO rocpd_{}{} ({}) VALUES ({})", table, suffix_, names, marks);
    return statements_.try_emplace({table, columns}, draft_.database(), text).first->second;
  }

  bool is_new(std::string_view kind, uint64_t id) { return described_.emplace(id, kind).second; }

  // A process's records come together.
  void enter(const results::Process& process) {
    if (process_ == &process) return;
    if (process_ != nullptr) {
      leave();
      guid_ = new_guid();
    }
    process_ = &process;
    const std::string host = valid_utf8(process.run->host);
    host_ = hosts_.try_emplace(host, hosts_.size() + 1).first->second;
    insert("info_node", "id hash machine_id system_name hostname", host_, host_, host, "Linux", host);
    for (const results::Agent& agent : process.run->agents) {
      const std::string product = valid_utf8(process.run->product_name(agent));
      describe(
          "info_agent",
          "id type absolute_index logical_index type_index uuid name model_name vendor_name product_name "
          "user_name extdata",
          agent.node_id, agent.is_gpu ? "GPU" : "CPU", agent.node_id, agent.logical_node_id, agent.type_index,
          agent.property("unique_id"), valid_utf8(agent.name), valid_utf8(agent.model_name),
          valid_utf8(agent.vendor_name), product, product,
          json_object([&](JsonWriter& json) { write_sdk_agent(json, *process.run, agent); }));
    }
  }

  void leave() {
    if (process_ == nullptr) return;
    const uint64_t start = std::min(start_, end_);
    describe("info_process", "id ppid init fini start end command extdata", process_->pid,
             process_->parent_pid, start, end_, start, end_, valid_utf8(command_line(process_->command)),
             json_object([&](JsonWriter& json) { json.field("rank", process_->run->rank); }));
    strings_.clear();
    described_.clear();
    start_ = UINT64_MAX;
    end_ = 0;
  }

  uint64_t add_event(const results::Span& span, std::string_view details) {
    enter(span.process);
    start_ = std::min(start_, span.start);
    end_ = std::max(end_, span.end());
    describe_thread(span.thread);
    insert("event", "id category_id stack_id parent_stack_id correlation_id extdata", ++last_event_,
           string_id(span.traits().domain), span.correlation, span.parent, 0, details);
    return last_event_;
  }

  void describe_thread(uint32_t thread) {
    if (is_new("thread", thread))
      describe("info_thread", "id tid ppid", thread, thread, process_->parent_pid);
  }

  void add_moment(std::string_view track_name, uint32_t thread, uint64_t time, uint64_t event) {
    describe_thread(thread);
    const uint64_t name = string_id(track_name);
    const uint64_t track = name << 32 | thread;
    if (is_new("track", track)) describe("track", "id tid name_id", track, thread, name);
    insert("sample", "track_id timestamp event_id", track, time, event);
  }

  void add_reading(uint64_t event, const results::Device& device, size_t column, double value) {
    const uint64_t id = sdk_counter_id(device, column);
    if (is_new("counter", id)) {
      const metrics::Quantity& quantity = device.columns[column].quantity;
      const std::string name = valid_utf8(quantity.name);
      describe("info_pmc",
               "id agent_id target_arch name symbol description component units value_type block expression "
               "is_constant is_derived extdata",
               id, device.agent->node_id, "GPU", name, name, valid_utf8(quantity.description), "rocm",
               valid_utf8(quantity.unit), "ABS", device.columns[column].block, valid_utf8(quantity.formula),
               quantity.inputs.empty(), !quantity.formula.empty(), json_object([&](JsonWriter& json) {
                 json.field("origin", name_of(device.columns[column].origin));
               }));
    }
    insert("pmc_event", "event_id pmc_id value", event, id, std::isfinite(value) ? value : 0);
  }

  // Code objects are not recorded, so one stands for all those of a GPU.
  void describe_kernel(const results::Row& row) {
    if (!is_new("kernel", row.kernel_id)) return;
    const uint32_t agent = row.device.agent->node_id;
    if (is_new("code", agent)) describe("info_code_object", "id agent_id uri", agent, agent, "");
    const records::Kernel& kernel = row.kernel;
    describe("info_kernel_symbol",
             "id code_object_id kernel_name display_name group_segment_size private_segment_size sgpr_count "
             "arch_vgpr_count accum_vgpr_count extdata",
             row.kernel_id, agent, valid_utf8(kernel.symbol), valid_utf8(row.name), kernel.lds_bytes,
             kernel.scratch_bytes, kernel.sgprs, kernel.vgprs, kernel.agprs,
             json_object([&](JsonWriter& json) { write_sdk_kernel(json, row); }));
  }

  uint32_t stream_id(const results::Span& span) {
    if (is_new("stream", span.stream)) {
      describe("info_stream", "id name", span.stream,
               span.stream == 0 ? "Default Stream" : fmt::format("Stream {}", span.stream));
    }
    return span.stream;
  }

  // The text must last as long as the results.
  uint64_t string_id(std::string_view text) {
    const auto [entry, added] = strings_.try_emplace(text, strings_.size() + 1);
    if (added) insert("string", "id string", entry->second, valid_utf8(text));
    return entry->second;
  }

  OutputFile& file_;
  DraftDatabase draft_;
  std::string guid_ = new_guid();  // of the current process; the first one's is the file's too
  const std::string suffix_ = rocpd_suffix(guid_);
  std::map<std::pair<const char*, const char*>, results::Statement> statements_;
  std::map<std::string, uint64_t> hosts_;
  uint64_t last_event_ = 0;

  const results::Process* process_ = nullptr;
  uint64_t host_ = 0;
  uint64_t start_ = UINT64_MAX;
  uint64_t end_ = 0;
  std::unordered_map<std::string_view, uint64_t> strings_;
  std::set<std::pair<uint64_t, std::string_view>> described_;
};

}  // namespace

std::unique_ptr<results::Sink> rocpd(OutputFile& file) { return std::make_unique<Rocpd>(file); }

}  // namespace aqlprof::writers
