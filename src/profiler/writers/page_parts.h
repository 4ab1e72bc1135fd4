// The parts of the page's data. page/*.js say how each is read.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/json_writer.h"
#include "profiler/results/results.h"

namespace aqlprof::writers {

// The counters of all devices, each name once.
class PageCounters {
 public:
  // The place of each of the device's columns.
  const std::vector<size_t>& of(const results::Device& device);
  void write(JsonWriter& json) const;

 private:
  std::vector<results::Column> counters_;
  std::unordered_map<std::string, size_t> places_;
  std::unordered_map<size_t, std::vector<size_t>> devices_;
};

// Gathers what it needs of the records, and writes fields of the page's data.
class PagePart : public results::Sink {
 public:
  virtual void write(JsonWriter& json, const results::Results& results) = 0;

  std::optional<std::filesystem::path> finish(const results::Results&) final { return {}; }
};

// What is known of each record, in the order of `add`, goes to `details` as one array.
std::unique_ptr<PagePart> timeline_part(TextOutput& details);
std::unique_ptr<PagePart> series_part(PageCounters& counters);
std::unique_ptr<PagePart> heat_maps_part(PageCounters& counters);
std::unique_ptr<PagePart> traces_part();
std::unique_ptr<PagePart> code_part(const std::vector<std::filesystem::path>& records);
std::unique_ptr<PagePart> findings_part();
std::unique_ptr<PagePart> comparison_part();

}  // namespace aqlprof::writers
