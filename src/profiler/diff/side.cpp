#include "profiler/diff/side.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/escape.h"

namespace aqlprof::diff {
namespace {

struct Fact {
  const char* name;
  const char* unit;
  Kind kind;
  double (*of)(const results::Row& row);
};

using Row = results::Row;

constexpr Fact kFacts[] = {
    {"duration", "ns", Kind::kTime, [](const Row& row) -> double { return row.duration(); }},
    {"grid_size", "work-items", Kind::kLaunch,
     [](const Row& row) -> double { return results::volume(row.dispatch.grid); }},
    {"workgroup_size", "work-items", Kind::kLaunch,
     [](const Row& row) -> double { return results::volume(row.dispatch.workgroup); }},
    {"vgprs", "", Kind::kLaunch, [](const Row& row) -> double { return row.kernel.vgprs; }},
    {"agprs", "", Kind::kLaunch, [](const Row& row) -> double { return row.kernel.agprs; }},
    {"sgprs", "", Kind::kLaunch, [](const Row& row) -> double { return row.kernel.sgprs; }},
    {"lds_bytes", "", Kind::kLaunch, [](const Row& row) -> double { return row.dispatch.lds_bytes; }},
    {"scratch_bytes", "", Kind::kLaunch, [](const Row& row) -> double { return row.dispatch.scratch_bytes; }},
    {"occupancy", "percent", Kind::kLaunch,
     [](const Row& row) { return row.occupancy ? 100 * row.occupancy->share : std::nan(""); }},
};

uint64_t shape_of(const records::Dispatch& dispatch) {
  uint64_t shape = 0;
  for (const auto& sizes : {dispatch.grid, dispatch.workgroup}) {
    for (const uint32_t size : sizes) shape = shape * 0x9E3779B97F4A7C15 + size;
  }
  return shape;
}

// A folder gathers runs as a program is changed and profiled again, and their mean would be that of no
// version.
std::set<size_t> latest_jobs(const results::Results& results, std::vector<std::string>& notices) {
  std::map<size_t, const results::Run*, std::greater<>> jobs;
  for (const results::Device& device : results.devices) jobs.emplace(device.job, device.run);
  std::set<size_t> latest;
  for (const auto& job : jobs) {
    const auto later =
        std::ranges::find_if(latest, [&](size_t other) { return same_plan(*jobs[other], *job.second); });
    if (later == latest.end()) {
      latest.insert(job.first);
    } else {
      notices.push_back(fmt::format("{} is left out, as {} is a later run of the same command",
                                    results.jobs[job.first], results.jobs[*later]));
    }
  }
  return latest;
}

void add_once(std::vector<std::string>& list, const std::string& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

Machinery machinery_of(const results::Run& run) {
  return run.executed ? Machinery::kExecuting : run.simulated ? Machinery::kSimulated : Machinery::kReal;
}

}  // namespace

void SideReader::add(const results::Row& row) {
  std::vector<Measure>& measures = of_devices_[row.device.index][row.kernel.symbol];
  const std::vector<results::Column>& columns = row.device.columns;
  if (measures.empty()) {
    for (const Fact& fact : kFacts) measures.push_back({fact.name, fact.unit, fact.kind});
    for (const results::Column& column : columns) {
      measures.push_back(
          {column.quantity.name, column.quantity.unit, column.requested ? Kind::kRequested : Kind::kInput});
    }
  }
  const uint64_t shape = shape_of(row.dispatch);
  auto measure = measures.begin();
  for (const Fact& fact : kFacts) (measure++)->spread.add(shape, fact.of(row));
  for (size_t column = 0; column < columns.size(); ++column, ++measure) {
    // The 0 of a counter that is not modelled would pass any gate.
    const bool is_void = columns[column].origin == results::Origin::kNotModelled;
    if (row.has(column)) measure->spread.add(shape, is_void ? std::nan("") : row.values->total(column));
  }
}

Side SideReader::side(const results::Results& results, const std::set<size_t>& jobs,
                      const std::string& name) const {
  Side side{.source = {name}};
  std::set<Machinery> kinds;
  std::map<results::Origin, std::set<std::string>> origins;
  for (const results::Device& device : results.devices) {
    const auto kernels = of_devices_.find(device.index);
    if (!jobs.contains(device.job) || kernels == of_devices_.end()) continue;
    for (const auto& [symbol, measures] : kernels->second)
      side.kernels.push_back({symbol, device.agent->name, measures});
    for (const results::Column& column : device.columns) {
      if (column.requested && column.origin != results::Origin::kMeasured)
        origins[column.origin].insert(column.quantity.name);
    }
    const results::Run& run = *device.run;
    add_once(side.source.commands, command_line(run.command));
    side.source.targets.insert(device.agent->name);
    side.name_forms.insert(run.name_form);
    kinds.insert(machinery_of(run));
    if (std::ranges::any_of(run.shortfalls, &results::Shortfall::failed))
      add_once(side.doubts, "the run in " + name + " failed");
  }
  if (kinds.size() > 1)
    throw std::runtime_error(name + " mixes runs that differ in --sim or --execute; name one's folder");
  for (const auto& [origin, names] : origins)
    side.notices.push_back(fmt::format("{}: {}", name_of(origin), fmt::join(names, ", ")));
  if (!kinds.empty()) side.source.machinery = *kinds.begin();
  return side;
}

Side read_side(const std::filesystem::path& folder) {
  std::vector<std::string> notices;
  const auto records = results::find_records({folder}, notices);
  SideReader reader;
  results::Sink* const sinks[] = {&reader};
  const results::Results results = results::merge(records, sinks, notices);
  if (results.dispatches == 0) throw std::runtime_error(folder.string() + " holds no dispatches");

  notices = results.all_notices();
  const std::set<size_t> jobs = latest_jobs(results, notices);
  if (jobs.size() > 1) {
    notices.push_back(fmt::format("{} holds {} different runs; kernels of one name are taken together",
                                  folder.string(), jobs.size()));
  }
  Side side = reader.side(results, jobs, folder);
  side.notices.insert(side.notices.begin(), notices.begin(), notices.end());
  if (results.incomplete) side.doubts.push_back(folder.string() + " is damaged or incomplete");
  if (std::ranges::any_of(records, [](const auto& one) { return !results::unfinished_records(one).empty(); }))
    side.doubts.push_back("a later run in " + folder.string() + " has not finished, or has failed");
  return side;
}

}  // namespace aqlprof::diff
