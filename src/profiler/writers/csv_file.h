// What rocprofv3's CSV files have in common.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "base/escape.h"
#include "base/output_file.h"
#include "base/words.h"
#include "profiler/results/results.h"

namespace aqlprof::writers {

// Fields, each with a comma after it. Text must be quoted already.
class CsvFields {
 public:
  template <typename... Fields>
  CsvFields& add(const Fields&... fields) {
    const size_t used = text_.size();
    text_.resize(used + ((room_for(fields) + 1) + ...));
    char* end = text_.data() + used;
    ((end = put(end, fields), *end++ = ','), ...);
    text_.resize(end - text_.data());
    return *this;
  }

  CsvFields& clear() {
    text_.clear();
    return *this;
  }

  // Without the last comma.
  std::string_view text() const { return {text_.data(), text_.size() - 1}; }

  // With a line's end in its place.
  std::string_view end_line() {
    text_[text_.size() - 1] = '\n';
    return {text_.data(), text_.size()};
  }

 private:
  static size_t room_for(std::string_view text) { return text.size(); }
  static size_t room_for(std::integral auto) { return 20; }
  static char* put(char* at, std::string_view text) { return std::copy(text.begin(), text.end(), at); }
  static char* put(char* at, std::integral auto number) {
    return std::to_chars(at, at + room_for(number), number).ptr;
  }

  fmt::memory_buffer text_;
};

// Those of every file of counters, and their fields up to SGPR_Count.
inline constexpr std::string_view kCounterColumns =
    "Correlation_Id Dispatch_Id Agent_Id Queue_Id Process_Id Thread_Id Grid_Size Kernel_Id Kernel_Name "
    "Workgroup_Size LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count SGPR_Count Counter_Name "
    "Counter_Value";
void add_counter_lead(CsvFields& fields, const results::Row& row, std::string_view agent,
                      std::string_view kernel_name);

// As in rocprofv3, a file that would have no rows is not created.
class CsvFile : public results::Sink {
 public:
  CsvFile(OutputFile& file, std::string_view columns) : file_(file) {
    for (const std::string& column : split_words(columns)) row_.add(csv_string(column));
    file_.write(row_.end_line());
  }

  std::optional<std::filesystem::path> finish(const results::Results& results) final {
    add_last_rows(results);
    return has_rows_ ? std::optional(file_.path()) : std::nullopt;
  }

 protected:
  virtual void add_last_rows(const results::Results&) {}

  template <typename... Fields>
  void add_row(const Fields&... fields) {
    row_.clear().add(fields...);
    file_.write(row_.end_line());
    has_rows_ = true;
  }

  // Quotes each name once.
  const std::string& quoted(const std::string& name, size_t name_index) {
    if (name_index >= names_.size()) names_.resize(name_index + 1);
    if (names_[name_index].empty()) names_[name_index] = csv_string(name);
    return names_[name_index];
  }

 private:
  OutputFile& file_;
  CsvFields row_;
  std::vector<std::string> names_;
  bool has_rows_ = false;
};

}  // namespace aqlprof::writers
