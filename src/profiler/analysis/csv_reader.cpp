#include "profiler/analysis/csv_reader.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <utility>

#include "base/escape.h"
#include "base/parse.h"
#include "base/words.h"

namespace aqlprof::analysis {
namespace {

constexpr size_t kReadBytes = 1 << 20;
constexpr size_t kMaxRowBytes = 16 << 20;
constexpr uint64_t kMaxRowsAboveHeader = 50;

std::string simplified(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](unsigned char c) { return std::isalnum(c) == 0; });
  return letters;
}

std::optional<double> plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

// Such as 1,234 or 12,345,678.
bool is_grouped(std::string_view digits, char mark) {
  const size_t first = digits.find(mark);
  if (first == 0 || first > 3 || digits[0] == '0' || (digits.size() - first) % 4 != 0) return false;
  for (size_t i = first; i < digits.size(); ++i) {
    if ((digits[i] == mark) != ((i - first) % 4 == 0)) return false;
  }
  return true;
}

// With a decimal comma, or with its digits in groups. Empty if it is no number.
std::optional<double> local_number(std::string text) {
  for (const std::string_view blank : {" ", "'", "\u00A0", "\u202F", "\u2019"}) {
    for (size_t at = text.find(blank); at != std::string::npos; at = text.find(blank, at))
      text.erase(at, blank.size());
  }
  for (const auto& [group, point] : {std::pair(',', '.'), std::pair('.', ',')}) {
    const std::string whole = text.substr(0, text.find(point));
    if (!is_grouped(whole, group)) continue;
    std::erase(text, group);
    break;
  }
  std::replace(text.begin(), text.end(), ',', '.');
  return plain_number(text);
}

}  // namespace

CsvReader::CsvReader(std::filesystem::path path, Names landmarks)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (!file_)
    throw std::runtime_error(
        fmt::format("cannot read {}: {}", shown_path(path_.native()), std::strerror(errno)));
  read_more();
  line_ = 1;
  if (buffer_.find('\0') != std::string::npos)
    fail("this is not text in UTF-8; save it as CSV in that encoding");
  if (buffer_.starts_with("\xEF\xBB\xBF")) start_ = 3;
  while (next_line_ <= kMaxRowsAboveHeader && take_row()) {
    if (is_header(landmarks)) return;
  }
  line_ = 1;
  fail(fmt::format("there is no header with a column {}", *landmarks.begin()));
}

bool CsvReader::is_header(Names landmarks) {
  for (const char separator : {',', ';', '\t', '|'}) {
    separator_ = separator;
    split_row();
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    header_.assign(cells_.begin(), cells_.end());
    if (header_.size() > 1 && column(landmarks)) return true;
  }
  return false;
}

CsvReader::Column CsvReader::column(Names names) const {
  for (const std::string_view name : names) {
    const std::string wanted = simplified(name);
    for (size_t i = 0; i < header_.size(); ++i) {
      if (simplified(header_[i]) == wanted) return i;
    }
  }
  return std::nullopt;
}

bool CsvReader::next() {
  while (take_row()) {
    split_row();
    while (cells_.size() > header_.size() && cells_.back().empty()) cells_.pop_back();
    const bool is_empty =
        std::all_of(cells_.begin(), cells_.end(), [](std::string_view cell) { return cell.empty(); });
    // Files that were joined end to end repeat the header.
    if (is_empty || std::equal(cells_.begin(), cells_.end(), header_.begin(), header_.end())) continue;
    if (cells_.size() == header_.size()) return true;
    was_cut_short_ = !row_is_ended_ && cells_.size() < header_.size();
    if (was_cut_short_) return false;
    fail(fmt::format("this row has {} cells, and the header {}", cells_.size(), header_.size()));
  }
  return false;
}

bool CsvReader::next_named(Column name) {
  while (next()) {
    if (!text(name).empty()) return true;
    if (first_nameless_.empty()) first_nameless_ = place();
  }
  return false;
}

void CsvReader::note_loss(const std::string& subject, std::vector<std::string>& notices) const {
  if (!first_nameless_.empty())
    notices.push_back(first_nameless_ + ": this row names no " + subject +
                      "; it is left out, and so is any other such");
  if (was_cut_short_) notices.push_back(place() + ": the last row is cut short, and is left out");
}

double CsvReader::number(Column column) const {
  const std::string_view cell = text(column);
  if (cell.empty()) return std::numeric_limits<double>::quiet_NaN();
  // Where commas do not separate the cells, either mark may be the decimal one.
  if (separator_ != ',' && cell.size() <= 7 && (is_grouped(cell, ',') || is_grouped(cell, '.')))
    fail(fmt::format("{} {} could be a fraction or thousands; save the numbers without grouping",
                     header_[*column], in_quotes(cell)));
  std::optional<double> value = plain_number(cell);
  if (!value) value = local_number(std::string(cell));
  if (value) return std::isfinite(*value) ? *value : std::numeric_limits<double>::quiet_NaN();
  const std::string word = simplified(cell);
  if (word.empty() || word == "na" || word == "none" || word == "null")
    return std::numeric_limits<double>::quiet_NaN();
  fail(fmt::format("{} {} is not a number", one_line(header_[*column]), in_quotes(cell)));
}

std::optional<uint64_t> CsvReader::whole(Column column) const {
  const std::string_view cell = text(column);
  if (cell.find_first_not_of("0123456789") == std::string_view::npos) return whole_number(cell);
  std::string digits(cell.ends_with(".0") || cell.ends_with(",0") ? cell.substr(0, cell.size() - 2) : cell);
  if (std::any_of(digits.begin(), digits.end(), [](unsigned char c) { return std::isalpha(c) != 0; }))
    return std::nullopt;
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  return whole_number(digits);
}

std::string CsvReader::place() const { return fmt::format("{}:{}", shown_path(path_.native()), line_); }

void CsvReader::fail(const std::string& cause) const { throw std::runtime_error(place() + ": " + cause); }

bool CsvReader::read_more() {
  buffer_.erase(0, std::exchange(start_, 0));
  const size_t kept = buffer_.size();
  if (kept > kMaxRowBytes)
    fail(fmt::format("a row is longer than the limit of {} MiB; is a quote not closed?", kMaxRowBytes >> 20));
  buffer_.resize(kept + kReadBytes);
  const int count = gzread(file_.get(), buffer_.data() + kept, kReadBytes);
  int error = Z_OK;
  const char* message = gzerror(file_.get(), &error);
  if (error != Z_OK) throw std::runtime_error("cannot read " + one_line(message));
  buffer_.resize(kept + count);
  return count > 0;
}

// A row ends at LF, CRLF or CR, outside quotes.
bool CsvReader::take_row() {
  line_ = next_line_;
  bool is_quoted = false;
  size_t length = 0;
  for (;; ++length) {
    if (start_ + length + 1 >= buffer_.size() && !read_more() && start_ + length == buffer_.size()) break;
    const char c = buffer_[start_ + length];
    if (c > '"') continue;
    if (c == '"') is_quoted = !is_quoted;
    if (c != '\n' && c != '\r') continue;
    if (!is_quoted) break;
    if (c == '\n') ++next_line_;
  }
  if (is_quoted && next_line_ > line_) fail("a quote is not closed");
  const std::string_view rest = std::string_view(buffer_).substr(start_);
  row_ = rest.substr(0, length);
  row_is_ended_ = length < rest.size();
  start_ += length + (rest.substr(length).starts_with("\r\n") ? 2 : row_is_ended_ ? 1 : 0);
  ++next_line_;
  return !rest.empty();
}

void CsvReader::split_row() {
  cells_.clear();
  unquoted_.resize(std::max(unquoted_.size(), row_.size()));
  char* out = unquoted_.data();
  const char* cell = out;
  bool is_quoted = false;
  for (size_t i = 0; i < row_.size(); ++i) {
    const char c = row_[i];
    if (c == separator_ && !is_quoted) {
      cells_.push_back(trimmed({cell, out}));
      cell = out;
    } else if (c != '"') {
      *out++ = c;
    } else if (is_quoted && row_.substr(i + 1).starts_with('"')) {
      *out++ = row_[++i];
    } else {
      is_quoted = !is_quoted;
    }
  }
  cells_.push_back(trimmed({cell, out}));
}

}  // namespace aqlprof::analysis
