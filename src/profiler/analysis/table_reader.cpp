#include "profiler/analysis/table_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <utility>

#include "base/escape.h"
#include "base/progress.h"
#include "base/words.h"
#include "library/hw/target.h"
#include "profiler/analysis/measurement.h"

namespace aqlprof::analysis {
namespace {

using metrics::kUndefined;

// The tools end a kernel's name in different ways, and a spreadsheet may have changed its spaces.
std::string plain_kernel_name(std::string_view name) {
  for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  std::string plain(name);
  for (size_t at = 0; (at = plain.find(kNoBreakSpace, at)) != std::string::npos;)
    plain.replace(at, kNoBreakSpace.size(), " ");
  return std::string(trimmed(plain));
}

}  // namespace

// Under the names of rocprofv3, rocprof-compute and rocprof.
struct TableReader::Columns {
  using Column = CsvReader::Column;

  explicit Columns(const CsvReader& table)
      : kernel(table.column({"Kernel_Name"})),
        gpu(table.column({"Agent_Id", "GPU_ID"})),
        dispatch(table.column({"Dispatch_Id", "Index"})),
        thread(table.column({"Thread_Id"})),
        correlation(table.column({"Correlation_Id"})),
        start(table.column({"Start_Timestamp", "BeginNs"})),
        end(table.column({"End_Timestamp", "EndNs"})),
        counter(table.column({"Counter_Name"})),
        value(table.column({"Counter_Value"})),
        resources{std::nullopt,
                  table.column({"Grid_Size", "grd"}),
                  table.column({"Workgroup_Size", "wgr"}),
                  table.column({"Wave_Size"}),
                  table.column({"VGPR_Count", "Arch_VGPR", "vgpr"}),
                  table.column({"Accum_VGPR_Count", "Accum_VGPR"}),
                  table.column({"SGPR_Count", "SGPR"}),
                  table.column({"LDS_Block_Size", "LDS_Per_Workgroup", "Group_Segment_Size", "lds"}),
                  table.column({"Scratch_Size", "Scratch_Per_Workitem", "Private_Segment_Size", "scr"})} {
    for (const char* axis : {"X", "Y", "Z"}) {
      const Column grid = table.column({fmt::format("Grid_Size_{}", axis)});
      if (grid) axes.emplace_back(grid, table.column({fmt::format("Workgroup_Size_{}", axis)}));
    }
    if (counter.has_value() != value.has_value())
      table.fail("there must be both a Counter_Name and a Counter_Value");
  }

  Column kernel, gpu, dispatch, thread, correlation, start, end, counter, value;
  std::array<Column, metrics::kDispatchVariables.size()> resources;
  std::vector<std::pair<Column, Column>> axes;  // of the grid and the workgroup
};

void TableReader::read(const std::filesystem::path& path, const GpuFile& gpus, const std::string& pass,
                       CallTables* calls) {
  CsvReader table(path, {"Kernel_Name"});
  const Columns columns(table);
  if (workload_.command.empty()) workload_.command = gpus.command;
  Progress progress("reading " + shown_path(path.filename().native()), 0);
  std::map<std::string, size_t, std::less<>> gpu_indices;
  std::map<size_t, std::vector<std::pair<size_t, size_t>>> counter_columns;  // for each GPU, with their slots
  std::string dispatch;
  std::string last_dispatch;
  MeasuredKernel* kernel = nullptr;
  KernelState* state = nullptr;
  while (table.next_named(columns.kernel)) {
    progress.advance();
    dispatch.assign(table.text(columns.thread)).append(1, ' ').append(table.text(columns.dispatch));
    const size_t id_length = dispatch.size();
    for (const auto column : {columns.start, columns.gpu, columns.kernel})
      dispatch.append(1, ' ').append(table.text(column));

    if (dispatch != last_dispatch || !columns.counter) {
      ++visit_;
      auto gpu = gpu_indices.find(table.text(columns.gpu));
      if (gpu == gpu_indices.end())
        gpu = gpu_indices.emplace(table.text(columns.gpu), gpu_named(table, gpus, table.text(columns.gpu)))
                  .first;
      const uint64_t id = std::hash<std::string_view>()(
          std::string_view(dispatch).substr(0, columns.dispatch ? id_length : dispatch.size()));
      const std::string* range = calls != nullptr ? tie_to_calls(table, columns, id, *calls) : nullptr;
      kernel = &workload_.group(gpu->second, range, plain_kernel_name(table.text(columns.kernel)));
      state = &kernels_[kernel];
      state->dispatches[pass].insert(id);
      const Launch launch = launch_in(table, columns, kernel->gpu);
      kernel->add_launch(launch,
                         columns.counter && !metrics::is_undefined(launch.values[metrics::kDuration]));
      last_dispatch = dispatch;
    }
    if (columns.counter) {
      if (const Slot slot = slot_of(kernel->gpu, table.text(columns.counter)))
        add_value(*kernel, *state, *slot, table.number(columns.value));
      continue;
    }
    const auto [wide, is_new] = counter_columns.try_emplace(kernel->gpu);
    for (size_t i = 0; is_new && i < table.header().size(); ++i) {
      const Slot slot = slot_of(kernel->gpu, table.header()[i]);
      const auto has_slot = [&](const auto& earlier) { return earlier.second == slot; };
      if (slot && std::none_of(wide->second.begin(), wide->second.end(), has_slot))
        wide->second.emplace_back(i, *slot);
    }
    for (const auto& [column, slot] : wide->second) add_value(*kernel, *state, slot, table.number(column));
  }
  if (kernel != nullptr && columns.counter && workload_.gpus[kernel->gpu].slots.empty()) {
    workload_.notices.push_back(fmt::format("{} has no counter that {} knows", shown_path(path.native()),
                                            workload_.gpus[kernel->gpu].description.topology.target));
  }
  table.note_loss("kernel", workload_.notices);
}

// Returns the dispatch's range.
const std::string* TableReader::tie_to_calls(const CsvReader& table, const Columns& columns, uint64_t id,
                                             CallTables& calls) {
  const auto whole = [&](CsvReader::Column column) { return table.whole(column).value_or(0); };
  const std::string* range = calls.range_of(whole(columns.thread), whole(columns.correlation));
  calls.add_dispatch(id, {whole(columns.start), whole(columns.end), range, columns.counter.has_value()});
  return range;
}

size_t TableReader::gpu_named(const CsvReader& table, const GpuFile& gpus, std::string_view name) {
  auto found = gpus.gpus.find("");
  for (const std::string& key : {lower_case(name), fmt::format("agent {}", name)}) {
    if (found == gpus.gpus.end()) found = gpus.gpus.find(key);
  }
  if (found == gpus.gpus.end())
    table.fail(fmt::format("agent_info.csv has no GPU {}; name one with --gpu", in_quotes(name)));
  if (lower_case(found->second.product).find("simulated") != std::string::npos)
    workload_.origin = Origin::kSimulated;
  try {
    return workload_.add_gpu(found->second);
  } catch (const std::runtime_error& error) {
    table.fail(error.what());
  }
}

Launch TableReader::launch_in(const CsvReader& table, const Columns& columns, size_t gpu) {
  const hw::Shader& shader = hw::target(workload_.gpus[gpu].catalogue.gpu().topology().target).shader;
  Launch launch{{}, 1, shader.is_rdna()};
  auto& values = launch.values;
  std::transform(columns.resources.begin(), columns.resources.end(), values.begin(),
                 [&](CsvReader::Column column) { return table.number(column); });
  if (!(values[metrics::kWaveSize] > 0)) values[metrics::kWaveSize] = shader.wave_size;
  if (!columns.axes.empty()) values[metrics::kGridSize] = values[metrics::kWorkgroupSize] = 1;
  for (const auto& [grid, workgroup] : columns.axes) {
    values[metrics::kGridSize] *= table.number(grid);
    values[metrics::kWorkgroupSize] *= table.number(workgroup);
  }
  launch.workgroups = values[metrics::kWorkgroupSize] > 0
                          ? std::ceil(values[metrics::kGridSize] / values[metrics::kWorkgroupSize])
                          : kUndefined;

  const auto start = table.whole(columns.start);
  const auto end = table.whole(columns.end);
  if (start && end && *end > *start) values[metrics::kDuration] = static_cast<double>(*end - *start);
  if (!start || !end) times_are_rounded_ |= table.number(columns.start) + table.number(columns.end) > 0;
  return launch;
}

TableReader::Slot TableReader::slot_of(size_t gpu_index, std::string_view name) {
  GpuState& state = gpus_[gpu_index];
  name_ = name;
  const auto [entry, is_new] = state.slots.try_emplace(name_);
  if (!is_new) return entry->second;

  MeasuredGpu& gpu = workload_.gpus[gpu_index];
  const size_t open = std::min(name.find('['), name.size());
  std::optional<Measurement> measurement;
  try {
    measurement = identify(gpu.catalogue, name.substr(0, open));
  } catch (const std::runtime_error& error) {
    workload_.notices.push_back(fmt::format("a counter is left out: {}", error.what()));
  }
  if (!measurement) return std::nullopt;
  if (open == name.size()) return entry->second = gpu.slot(measurement->key);

  const auto channel = metrics::parse_index(name.substr(open + 1, name.size() - open - 2));
  if (!channel || measurement->block == nullptr || measurement->block->instances == 0) return std::nullopt;
  Channels& channels = state.channels[measurement->key];
  const metrics::CounterBlocks& blocks = gpu.catalogue.gpu();
  if (channels.expected == 0)
    channels.expected = blocks.samples(blocks.events({measurement->block->id})).size();
  return entry->second = channels.slots[*channel] =
             gpu.slot(fmt::format("{}[{}]", measurement->key, *channel));
}

void TableReader::add_value(MeasuredKernel& kernel, KernelState& state, size_t slot, double value) const {
  if (metrics::is_undefined(value)) return;
  if (slot >= state.visits.size()) state.visits.resize(slot + 1);
  // Early releases of rocprofv3 give a counter one row for each place.
  if (std::exchange(state.visits[slot], visit_) == visit_) {
    kernel.value(slot).sum += value;
  } else {
    kernel.value(slot).add(value);
  }
}

void TableReader::add_up_channels(MeasuredKernel& kernel) {
  MeasuredGpu& gpu = workload_.gpus[kernel.gpu];
  for (const auto& [key, channels] : gpus_[kernel.gpu].channels) {
    if (channels.slots.size() != channels.expected) continue;
    double sum = 0;
    double most = 0;
    for (const auto& [channel, slot] : channels.slots) {
      sum += kernel.value(slot).value();
      most = std::max(most, kernel.value(slot).value());
    }
    if (metrics::is_undefined(sum)) continue;
    for (const auto& [name, value] :
         {std::pair(key, sum), std::pair(key + std::string(kBusiestPlace), most)}) {
      if (Mean& mean = kernel.value(gpu.slot(name)); mean.count == 0) mean.add(value);
    }
  }
}

Workload TableReader::finish() {
  for (MeasuredKernel& kernel : workload_.kernels) {
    for (const auto& [pass, ids] : kernels_[&kernel].dispatches)
      kernel.dispatches = std::max<uint64_t>(kernel.dispatches, ids.size());
    add_up_channels(kernel);
  }
  if (times_are_rounded_) {
    workload_.notices.emplace_back(
        "the timestamps have been rounded, as a spreadsheet does. Times are taken from SQ_BUSY_CYCLES, where "
        "there is that");
  }
  return std::move(workload_);
}

}  // namespace aqlprof::analysis
