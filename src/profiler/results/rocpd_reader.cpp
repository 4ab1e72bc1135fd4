#include "profiler/results/rocpd_reader.h"

#include <algorithm>
#include <cmath>

#include "base/progress.h"
#include "profiler/results/database.h"
#include "profiler/results/pushed_ranges.h"

namespace aqlprof::results {
namespace {

// The passes are joined in a temporary database: by GPU, kernel, launch number and size, as our records are.
constexpr const char* kJoinedTables = R"(
  PRAGMA temp_store = FILE; PRAGMA trusted_schema = OFF;
  CREATE TEMP TABLE launches (gpu, name, launch, sizes, symbol, tid, kernel_id, dispatch_id, queue_id, stream_id,
    start, "end", scratch, lds, workgroup_x, workgroup_y, workgroup_z, grid_x, grid_y, grid_z, static_scratch,
    static_lds, vgprs, agprs, sgprs, correlation, passes, region, launched,
    UNIQUE (gpu, name, launch, sizes));
  CREATE TEMP TABLE calls (id PRIMARY KEY, start) WITHOUT ROWID;
  CREATE TEMP TABLE readings (launch, counter, value, PRIMARY KEY (launch, counter)) WITHOUT ROWID;
  CREATE TEMP TABLE counters (gpu, name, unit, description, formula, block, origin, UNIQUE (gpu, name));)";

constexpr const char* kPassTable = R"(
  CREATE TEMP TABLE pass AS SELECT agent.type_index AS gpu, display_name AS name,
    row_number() OVER (PARTITION BY agent.id, display_name ORDER BY dispatch_id) AS launch,
    printf('%d %d %d %d %d %d', grid_size_x, grid_size_y, grid_size_z, workgroup_size_x, workgroup_size_y,
      workgroup_size_z) AS sizes,
    kernel_name, tid, kernel_id, dispatch_id, queue_id, stream_id, start, "end", run.private_segment_size AS scratch,
    run.group_segment_size AS lds, workgroup_size_x, workgroup_size_y, workgroup_size_z, grid_size_x, grid_size_y,
    grid_size_z, symbol.private_segment_size, symbol.group_segment_size, arch_vgpr_count, accum_vgpr_count,
    sgpr_count, stack_id, event_id,
    nullif((SELECT string FROM source.rocpd_string WHERE (id, guid) = (region_name_id, ?1)), display_name) AS region
  FROM source.rocpd_kernel_dispatch run
  JOIN source.rocpd_info_agent agent ON (agent.id, agent.guid) = (run.agent_id, run.guid)
  JOIN source.rocpd_info_kernel_symbol symbol ON (symbol.id, symbol.guid) = (kernel_id, run.guid)
  JOIN source.rocpd_event event ON (event.id, event.guid) = (event_id, run.guid)
  WHERE run.guid = ?1 AND agent.type = 'GPU')";

constexpr const char* kJoinSteps[] = {
    kPassTable,
    R"(INSERT INTO counters SELECT agent.type_index, counter.name, units, description, expression, block,
         json_extract(counter.extdata, '$.origin')
       FROM source.rocpd_info_pmc counter
       JOIN source.rocpd_info_agent agent ON (agent.id, agent.guid) = (agent_id, counter.guid)
       WHERE counter.guid = ?1 AND counter.id IN (SELECT pmc_id FROM source.rocpd_pmc_event WHERE guid = ?1)
       ORDER BY counter.id ON CONFLICT DO NOTHING)",
    R"(INSERT INTO launches SELECT gpu, name, launch, sizes, kernel_name, tid, kernel_id, dispatch_id, queue_id,
         stream_id, start, "end", scratch, lds, workgroup_size_x, workgroup_size_y, workgroup_size_z, grid_size_x,
         grid_size_y, grid_size_z, private_segment_size, group_segment_size, arch_vgpr_count, accum_vgpr_count,
         sgpr_count, stack_id, 1, region, NULL
       FROM pass WHERE ?1 NOT NULL ORDER BY start
       ON CONFLICT (gpu, name, launch, sizes) DO UPDATE SET passes = passes + 1)",
    R"(INSERT OR IGNORE INTO readings SELECT launches.rowid, counters.rowid, total(value)
       FROM source.rocpd_pmc_event reading JOIN pass USING (event_id) JOIN launches USING (gpu, name, launch, sizes)
       JOIN source.rocpd_info_pmc counter ON (counter.id, counter.guid) = (pmc_id, reading.guid)
       JOIN counters ON (counters.gpu, counters.name) = (pass.gpu, counter.name)
       WHERE reading.guid = ?1 GROUP BY 1, 2)",
};

constexpr const char* kRangeQuery = R"(
  SELECT tid, start, "end", json_extract(event.extdata, '$.message')
  FROM rocpd_region region JOIN rocpd_event event ON (event.id, event.guid) = (event_id, ?1)
  WHERE region.guid = ?1 AND name_id IN (SELECT id FROM rocpd_string WHERE (string, guid) = ('roctxThreadRangeA', ?1)))";

// A dispatch has the number of its call, or of its range if the call was not traced.
constexpr const char* kLaunchTimeSteps[] = {
    R"(INSERT OR IGNORE INTO calls SELECT stack_id, start
       FROM rocpd_region region JOIN rocpd_event event ON (event.id, event.guid) = (event_id, ?1)
       WHERE region.guid = ?1)",
    "UPDATE launches SET launched = (SELECT start FROM calls WHERE id = correlation) WHERE ?1 NOT NULL",
};

// Domain, operation, message, start, end, thread, correlation, parent, stream, from, to, bytes, address and
// whether it is pageable.
constexpr const char* kSpanQuery = R"(
  WITH spans (event_id, name_id, name, start, "end", tid, stream, origin, destination, size, address) AS (
    SELECT event_id, name_id, NULL, start, "end", tid, 0, NULL, NULL, 0, 0 FROM rocpd_region WHERE guid = ?1
    UNION ALL SELECT event_id, NULL, 'roctxMarkA', timestamp, timestamp, tid, 0, NULL, NULL, 0, 0
      FROM rocpd_sample sample JOIN rocpd_track track ON (track.id, track.guid) = (track_id, sample.guid)
      WHERE sample.guid = ?1
    UNION ALL SELECT event_id, name_id, NULL, start, "end", tid, stream_id, src_agent_id, dst_agent_id, size, 0
      FROM rocpd_memory_copy WHERE guid = ?1
    UNION ALL SELECT event_id, NULL, 'MEMORY_ALLOCATION_' || iif(level = 'VIRTUAL', 'VMEM_', '') ||
      iif(type = 'FREE', 'FREE', 'ALLOCATE'), start, "end", tid, 0, NULL, agent_id, size, address
      FROM rocpd_memory_allocate WHERE guid = ?1)
  SELECT (SELECT string FROM rocpd_string WHERE (id, guid) = (category_id, ?1)),
    coalesce(name, (SELECT string FROM rocpd_string WHERE (id, guid) = (name_id, ?1))),
    json_extract(extdata, '$.message'), start, "end", tid, stack_id, parent_stack_id, stream,
    (SELECT absolute_index + 1 FROM rocpd_info_agent WHERE (id, guid) = (origin, ?1)),
    (SELECT absolute_index + 1 FROM rocpd_info_agent WHERE (id, guid) = (destination, ?1)), size, address,
    json_extract(extdata, '$.pageable')
  FROM spans JOIN rocpd_event event ON (event.id, event.guid) = (event_id, ?1) ORDER BY "end")";

// A GPU's columns, which are known only by their totals.
class TotalsOfGpu {
 public:
  explicit TotalsOfGpu(Device& device) : device_(device) {}

  const Device& device() const { return device_; }

  void add_column(uint64_t id, Column column) {
    const auto index = static_cast<uint32_t>(device_.columns.size());
    column.quantity.steps = {{.operation = metrics::Operation::kVariable, .input = index}};
    columns_[id] = index;
    device_.columns.push_back(std::move(column));
  }

  // From rows of a counter's id and its value. Null if there are none.
  const metrics::Evaluator* evaluate(Statement& readings) {
    std::vector<double> values(columns_.size());
    std::vector<bool> present(columns_.size());
    while (readings.next_row()) {
      const size_t column = columns_.at(readings.integer(0));
      values[column] = readings.real(1);
      present[column] = true;
    }
    if (std::ranges::count(present, true) == 0) return nullptr;
    auto found = evaluators_.find(present);
    if (found == evaluators_.end()) found = evaluators_.emplace(present, make_evaluator(present)).first;
    found->second.evaluate({}, values);
    return &found->second;
  }

 private:
  metrics::Evaluator make_evaluator(const std::vector<bool>& present) const {
    // A counter that has no samples is not available.
    const metrics::Quantity absent{.inputs = {{}}, .steps = {{.operation = metrics::Operation::kCounter}}};
    std::vector<metrics::Quantity> quantities;
    quantities.reserve(present.size());
    for (size_t i = 0; i < present.size(); ++i)
      quantities.push_back(present[i] ? device_.columns[i].quantity : absent);
    return {quantities, {}};
  }

  Device& device_;
  std::map<uint64_t, size_t> columns_;
  std::map<std::vector<bool>, metrics::Evaluator> evaluators_;
};

// One process, in each of its passes.
class ProcessReader {
 public:
  ProcessReader(const std::vector<const DatabaseProcess*>& passes, const Process& process, Feed& feed)
      : passes_(passes),
        process_(process),
        feed_(feed),
        database_(passes[0]->file, Database::Access::kRead, "cannot read " + passes[0]->file.string()) {}

  void read(Progress& progress) {
    database_.execute(kJoinedTables);
    for (const DatabaseProcess* pass : passes_) {
      Statement(database_, "ATTACH ? AS source").run(absolute(pass->file).native());
      for (const char* step : kJoinSteps) Statement(database_, step).run(pass->guid);
      database_.execute("DROP TABLE pass; DETACH source");
      if (pass == passes_[0]) find_ranges();
    }
    Statement readings(database_, "SELECT counter, value FROM readings WHERE launch = ?");
    for (Statement launch(database_, "SELECT *, rowid FROM launches ORDER BY rowid"); launch.next_row();) {
      add_dispatch(launch, readings);
      progress.advance();
    }
    Statement span(database_, kSpanQuery);
    for (span.start(passes_[0]->guid); span.next_row(); progress.advance()) add_span(span);
  }

 private:
  void find_ranges() {
    std::vector<PushedRanges::Range> all;
    Statement range(database_, kRangeQuery);
    for (range.start(passes_[0]->guid); range.next_row();)
      all.push_back({range.number(0), range.integer(1), range.integer(2), &name_of(range.text(3))});
    ranges_ = PushedRanges(std::move(all));
    if (ranges_.empty()) return;
    for (const char* step : kLaunchTimeSteps) Statement(database_, step).run(passes_[0]->guid);
  }

  const std::string& name_of(const std::string& text) { return feed_.name(feed_.name_index(text)); }

  // rocprofv3 names it only under --kernel-rename.
  const std::string* range_of(const Statement& launch) {
    const std::string region = launch.text(27);
    return region.empty() ? ranges_.innermost(launch.number(5), launch.integer(28)) : &name_of(region);
  }

  TotalsOfGpu& gpu(uint32_t type_index) {
    if (const auto found = gpus_.find(type_index); found != gpus_.end()) return found->second;
    const std::vector<Agent>& agents = process_.run->agents;
    const auto agent = std::ranges::find_if(
        agents, [&](const Agent& each) { return each.is_gpu && each.type_index == type_index; });
    if (agent == agents.end()) {
      throw std::runtime_error(passes_[0]->file.string() + " lacks a GPU that a later pass has");
    }
    TotalsOfGpu& gpu = gpus_.try_emplace(type_index, feed_.add_device(process_, *agent)).first->second;
    Statement counter(database_, "SELECT *, rowid FROM counters WHERE gpu = ? ORDER BY rowid");
    for (counter.start(type_index); counter.next_row();) {
      gpu.add_column(counter.integer(7),
                     {.quantity = {counter.text(1), counter.text(2), counter.text(3), counter.text(4)},
                      .requested = true,
                      .places = {metrics::kNowhere},
                      .block = counter.text(5),
                      .origin = process_.run->simulated ? origin_named(counter.text(6)) : Origin::kMeasured});
    }
    return gpu;
  }

  void add_dispatch(const Statement& launch, Statement& readings) {
    TotalsOfGpu& totals = gpu(launch.number(0));
    const ShaderLimits* limits = shader_limits(totals.device().agent->name);
    // The file lacks a kernel's wave size, so occupancy is known only where there is one size.
    const auto lanes = static_cast<uint32_t>(totals.device().agent->property("wave_front_size"));
    const records::Kernel kernel{.id = launch.number(6),
                                 .symbol = launch.text(4),
                                 .vgprs = launch.number(22),
                                 .agprs = launch.number(23),
                                 .sgprs = launch.number(24),
                                 .lds_bytes = launch.number(21),
                                 .scratch_bytes = launch.number(20),
                                 .wave_size = lanes == 64 ? lanes : 0};
    const records::Dispatch dispatch{.id = launch.integer(7),
                                     .launch = launch.integer(2),
                                     .queue = launch.number(8),
                                     .thread = launch.number(5),
                                     .kernel = kernel.id,
                                     .grid = {launch.number(17), launch.number(18), launch.number(19)},
                                     .workgroup = {launch.number(14), launch.number(15), launch.number(16)},
                                     .lds_bytes = launch.number(13),
                                     .scratch_bytes = launch.number(12),
                                     .start = launch.integer(10),
                                     .end = launch.integer(11),
                                     .correlation = launch.integer(25),
                                     .stream = launch.number(9)};
    const size_t name = feed_.name_index(launch.text(1));
    readings.start(launch.integer(29));
    feed_.add(Row{.device = totals.device(),
                  .dispatch = dispatch,
                  .kernel = kernel,
                  .name = feed_.name(name),
                  .name_index = name,
                  .id = dispatch.id,
                  .kernel_id = kernel.id,
                  .matched = launch.integer(26) == process_.run->passes,
                  .occupancy = limits != nullptr ? occupancy(*limits, kernel, dispatch) : std::nullopt,
                  .values = totals.evaluate(readings),
                  .range = range_of(launch)});
  }

  void add_span(const Statement& row) {
    const std::string domain = row.text(0);
    const std::string operation = row.text(1);
    // Some releases leave _EXT off the names of HIP's domains.
    const auto traits = std::ranges::find_if(kSpanTraits, [&](const SpanTraits& each) {
      return (each.domain == domain || each.domain == domain + "_EXT") && each.family != Family::kKernel &&
             (each.function.empty() || each.function == operation);
    });
    if (traits == kSpanTraits.end()) {
      // rocprofv3 gives a streamed sample the event of its dispatch.
      const std::string notice = domain == names_of(Family::kKernel).domain
                                     ? "streamed samples are shown only as their sum for each dispatch"
                                     : "the records of " + domain + " are left out";
      std::vector<std::string>& notices = feed_.results().notices;
      if (std::ranges::find(notices, notice) == notices.end()) notices.push_back(notice);
      return;
    }
    const auto agent = [&](int column) {
      const auto found = std::ranges::find(process_.run->agents, row.number(column) - 1, &Agent::node_id);
      return found == process_.run->agents.end() ? nullptr : &*found;
    };
    const size_t name = feed_.name_index(traits->function.empty() ? operation : row.text(2));
    feed_.add(Span{.process = process_,
                   .kind = static_cast<SpanKind>(traits - kSpanTraits.begin()),
                   .name = feed_.name(name),
                   .name_index = name,
                   .start = row.integer(3),
                   .duration = std::max(row.integer(4), row.integer(3)) - row.integer(3),
                   .thread = row.number(5),
                   .correlation = row.integer(6),
                   .parent = row.integer(7),
                   .stream = row.number(8),
                   .source = agent(9),
                   .destination = agent(10),
                   .bytes = row.integer(11),
                   .address = row.integer(12),
                   .pageable = row.integer(13) != 0});
  }

  const std::vector<const DatabaseProcess*>& passes_;
  const Process& process_;
  Feed& feed_;
  Database database_;
  std::map<uint32_t, TotalsOfGpu> gpus_;
  PushedRanges ranges_;
};

}  // namespace

void feed_databases(const DatabaseJob& job, Feed& feed) {
  std::vector<std::vector<const DatabaseProcess*>> processes;
  for (const auto& [pass, found] : job.passes) {
    processes.resize(std::max(processes.size(), found.size()));
    for (size_t i = 0; i < found.size(); ++i) processes[i].push_back(&found[i]);
  }
  std::map<std::string, uint64_t> time_zeros;  // by host
  for (const auto& passes : processes) {
    uint64_t& zero = time_zeros.try_emplace(passes[0]->run.host, UINT64_MAX).first->second;
    zero = std::min(zero, passes[0]->process.time_zero);
  }
  Progress progress("reading the databases", 0);
  for (const auto& passes : processes) {
    Run& run = feed.results().runs.emplace_back(passes[0]->run);
    run.passes = job.passes.size();
    Process process = passes[0]->process;
    process.job = job.index;
    process.run = &run;
    process.time_zero = time_zeros[run.host];
    ProcessReader(passes, feed.add_process(process, processes.size() > 1 && !run.rank), feed).read(progress);
  }
}

}  // namespace aqlprof::results
