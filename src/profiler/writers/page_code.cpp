// The page's traced instructions, and the source lines that they came from.

#include <algorithm>
#include <set>
#include <sstream>

#include "base/readable.h"
#include "base/small_file.h"
#include "base/words.h"
#include "profiler/results/traced_code.h"
#include "profiler/writers/page_parts.h"

namespace aqlprof::writers {
namespace {

// A code object may name any file, and pages are passed round. So only these get in, and only in excerpts.
bool is_source_file(const std::filesystem::path& path) {
  const std::vector<std::string> extensions = split_words(
      ".c .cc .cl .cpp .cu .cuh .cxx .f .f90 .h .hh .hip .hpp .hxx .inc .inl .jl .mlir .py .rs .s");
  std::error_code error;
  return std::ranges::count(extensions, lower_case(path.extension().string())) > 0 &&
         is_regular_file(path, error);
}

class SourceFiles {
 public:
  size_t note(const isa::SourceLine& place) {
    const size_t index = indices_.try_emplace(place.file, files_.size()).first->second;
    if (index == files_.size()) files_.push_back({place.file});
    files_[index].lines.insert(place.line);
    return index;
  }

  void write(JsonWriter& json) const {
    json.objects(files_, [&](const SourceFile& file) {
      json.field("path", file.path).key("lines").open_object();
      std::istringstream lines(text_of(file.path));
      uint32_t number = 0;
      for (std::string line; std::getline(lines, line);) {
        const auto near = file.lines.lower_bound(std::max(++number, kContext) - kContext);
        if (line.ends_with('\r')) line.pop_back();
        if (near != file.lines.end() && *near <= number + kContext)
          json.field(std::to_string(number), line.substr(0, 400));
      }
      json.close_object();
    });
  }

 private:
  struct SourceFile {
    std::string path;
    std::set<uint32_t> lines;
  };

  static constexpr uint32_t kContext = 2;

  // The page says which files it lacks.
  static std::string text_of(const std::string& path) {
    try {
      return is_source_file(path) ? read_small_file(path, 16 << 20) : "";
    } catch (const std::runtime_error&) {
      return "";
    }
  }

  std::vector<SourceFile> files_;
  std::map<std::string, size_t> indices_;
};

uint64_t latency_of(const decode::FunctionStats& function) {
  uint64_t latency = 0;
  for (const decode::InstructionRow& row : function.rows) latency += row.cost.latency;
  return latency;
}

class CodePart : public PagePart {
 public:
  explicit CodePart(std::vector<std::filesystem::path> records) : records_(std::move(records)) {
    std::erase_if(records_, [](const std::filesystem::path& path) { return !is_directory(path); });
  }

  // Most runs have no traces, and are not read again.
  void add(const results::Row& row) override {
    if (row.traces.empty() || code_) return;
    code_ = results::traced_code(records_);
    std::vector<decode::FunctionStats>& functions = code_->functions;
    std::ranges::stable_sort(functions, std::greater(), latency_of);
    size_t kept = 0;
    for (size_t rows = 0; kept < functions.size() && rows < kMostRows;) rows += functions[kept++].rows.size();
    if (kept == functions.size()) return;
    code_->notices.push_back(fmt::format("the page shows the instructions of only the costliest {}",
                                         counted(kept, "function", "functions")));
    functions.resize(kept);
  }

  std::vector<std::string> notices() const override {
    return code_ ? code_->notices : std::vector<std::string>();
  }

  void write(JsonWriter& json, const results::Results&) override {
    if (!code_) return;
    SourceFiles files;
    json.key("code").open_object().key("functions").objects(code_->functions, [&](const auto& function) {
      json.field("name", function.name)
          .key("rows")
          .array(function.rows, [&](const decode::InstructionRow& row) {
            json.open_array().value(row.address).value(row.text);
            const isa::SourceLine* place = row.own_line();
            if (place == nullptr) {
              json.raw("null").raw("null");
            } else {
              json.value(files.note(*place)).value(place->line);
            }
            json.value(row.cost.hits)
                .value(row.cost.latency)
                .value(row.cost.stall)
                .value(row.cost.idle)
                .close_array();
          });
    });
    files.write(json.key("files"));
    json.close_object();
  }

 private:
  static constexpr size_t kMostRows = 200'000;

  std::vector<std::filesystem::path> records_;
  std::optional<results::TracedCode> code_;
};

}  // namespace

std::unique_ptr<PagePart> code_part(const std::vector<std::filesystem::path>& records) {
  return std::make_unique<CodePart>(records);
}

}  // namespace aqlprof::writers
