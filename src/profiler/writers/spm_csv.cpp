// rocprofv3's CSV file of streamed counters.

#include <functional>
#include <map>
#include <tuple>

#include "profiler/writers/csv_file.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

// Stands for the process, and is the same in every report of it.
std::string process_guid(const results::Process& process) {
  const uint64_t started = process.run->started;
  const uint64_t host = std::hash<std::string>()(process.run->host);
  return fmt::format("\"{:08x}-{:04x}-8{:03x}-8{:03x}-{:04x}{:08x}\"", started >> 32, started >> 16 & 0xffff,
                     started >> 4 & 0xfff, host >> 16 & 0xfff, host & 0xffff, process.pid);
}

class SpmCollection : public CsvFile {
 public:
  explicit SpmCollection(OutputFile& file)
      : CsvFile(file, fmt::format("Guid {} Timestamp", kCounterColumns)) {}

  void add_streamed(const results::Row& row, std::span<const results::StreamedValue> values) override {
    constexpr uint64_t kFirstWithWgps = 100000;
    const results::Device& device = row.device;
    const bool has_wgps = device.agent->property("gfx_target_version") >= kFirstWithWgps;
    add_counter_lead(lead_.clear().add(process_guid(*device.process)), row,
                     csv_string(device.run->label(*device.agent)), quoted(row.name, row.name_index));
    for (const results::StreamedValue& value : values)
      add_row(lead_.text(), name_of(value, has_wgps), value.count, value.timestamp);
  }

 private:
  const std::string& name_of(const results::StreamedValue& value, bool has_wgps) {
    const metrics::Coordinates& place = value.place;
    std::string& name = names_[{value.counter, has_wgps, place}];
    if (!name.empty()) return name;
    name = fmt::format("{}[XCC: {}, Instance: {}", value.counter, place[metrics::kXcc],
                       place[metrics::kInstance]);
    if (place[metrics::kShaderEngine] != metrics::kAbsent) {
      name += fmt::format(", SE: {}", place[metrics::kShaderEngine]);
      if (has_wgps)
        name += fmt::format(", SA: {}, WGP: {}", place[metrics::kShaderArray], place[metrics::kWgp]);
    }
    return name = csv_string(name + "]");
  }

  CsvFields lead_;
  std::map<std::tuple<std::string, bool, metrics::Coordinates>, std::string> names_;
};

}  // namespace

std::unique_ptr<results::Sink> spm_collection_csv(OutputFile& file) {
  return std::make_unique<SpmCollection>(file);
}

}  // namespace aqlprof::writers
