// Reads a table row by row, as a tool wrote it or as a spreadsheet saved it again. It may be compressed with
// gzip.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace aqlprof::analysis {

// All faults are std::runtime_error, and name the file and the line.
class CsvReader {
 public:
  using Names = std::initializer_list<std::string_view>;
  using Column = std::optional<size_t>;

  // The header is the first row that has a column of one of these names.
  CsvReader(std::filesystem::path path, Names landmarks);

  const std::vector<std::string>& header() const { return header_; }

  // The first of these that there is. Letter case, blanks and punctuation make no difference.
  Column column(Names names) const;

  // Passes over empty rows. False at the end, or at a last row that is cut short.
  bool next();

  // Passes over rows with no name too, such as one of totals.
  bool next_named(Column name);
  void note_loss(const std::string& subject, std::vector<std::string>& notices) const;

  // Valid until the next row. Empty, or NaN, if the cell is empty or there is no such column.
  std::string_view text(Column column) const { return column ? cells_[*column] : std::string_view(); }
  double number(Column column) const;

  // Exact, since a double does not hold every nanosecond since a machine was started. Nothing if it is
  // rounded, or no number.
  std::optional<uint64_t> whole(Column column) const;

  std::string place() const;  // FILE:LINE
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  bool take_row();
  void split_row();
  bool read_more();
  bool is_header(Names landmarks);

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  size_t start_ = 0;  // of what has not been taken
  std::string_view row_;
  std::string unquoted_;
  std::vector<std::string_view> cells_;
  std::vector<std::string> header_;
  char separator_ = ',';
  uint64_t line_ = 0;
  uint64_t next_line_ = 1;
  std::string first_nameless_;  // its place
  bool row_is_ended_ = false;
  bool was_cut_short_ = false;
};

}  // namespace aqlprof::analysis
