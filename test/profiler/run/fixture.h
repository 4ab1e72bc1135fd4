// Runs the command in a folder of its own, and reads what it leaves there.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "support/process.h"

namespace aqlprof::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

using Lines = std::vector<std::string>;
using CsvRow = std::map<std::string, std::string>;

// Five events of a block that has four counters, and one whose true value is known.
inline const std::string kTwoPasses = "--pmc SQ_WAVES TCC_HIT TCC_MISS TCC_REQ TCC_READ TCC_WRITE";

inline size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

inline Lines csv_cells(const std::string& line) {
  Lines cells(1);
  bool quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') {
      if (!quoted && i > 0 && line[i - 1] == '"') cells.back() += '"';
      quoted = !quoted;
    } else if (line[i] == ',' && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[i];
    }
  }
  return cells;
}

class CommandTest : public ::testing::Test {
 protected:
  // On the PATH are `aqlprof`, and the HSA program as `app`.
  CommandTest() {
    create_directory(folder.path() / "bin");
    create_directory(folder.path() / "tmp");
    create_symlink(std::filesystem::path(AQLPROF_COMMAND), folder.path() / "bin/aqlprof");
    create_symlink(std::filesystem::path(HSA_APP), folder.path() / "bin/app");
  }

  void TearDown() override { EXPECT_TRUE(is_empty(folder.path() / "tmp")) << "temporary files were left"; }

  Outcome shell(const std::string& line) const {
    return run({"sh", "-c", R"(cd "$0" && export PATH="$0/bin:$PATH" TMPDIR="$0/tmp" || exit; )" + line,
                folder.path()});
  }

  // With the results in out/r_*.
  static std::string profiling(const std::string& arguments, const std::string& gpus = "gfx90a") {
    return "aqlprof run --sim " + gpus + " -d out -o r " + arguments;
  }

  Outcome profile(const std::string& arguments, const std::string& gpus = "gfx90a") const {
    return shell("exec " + profiling(arguments, gpus));
  }

  // Returns what the command said.
  static std::string succeeds(const Outcome& outcome) {
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return outcome.err;
  }

  bool exists(const std::string& name) const { return std::filesystem::exists(folder.path() / name); }
  std::string text_of(const std::string& name) const { return read_file(folder.path() / name); }

  std::vector<CsvRow> rows(const std::string& name = "out/r_counter_collection.csv") const {
    std::istringstream lines(text_of(name));
    std::string line;
    std::getline(lines, line);
    const Lines headings = csv_cells(line);
    std::vector<CsvRow> all;
    while (std::getline(lines, line)) {
      const Lines cells = csv_cells(line);
      EXPECT_EQ(cells.size(), headings.size()) << line;
      CsvRow& row = all.emplace_back();
      for (size_t i = 0; i < cells.size(); ++i) row[headings.at(i)] = cells[i];
    }
    return all;
  }

  // For each row, these columns with spaces between them.
  static Lines columns(const std::vector<CsvRow>& table, const Lines& headings) {
    Lines lines;
    for (const CsvRow& row : table) {
      std::string& line = lines.emplace_back();
      for (const std::string& heading : headings) line += (line.empty() ? "" : " ") + row.at(heading);
    }
    return lines;
  }

  Lines counted() const { return columns(rows(), {"Dispatch_Id", "Counter_Name"}); }

  // Checks every row of SQ_WAVES against its launch, and returns their number.
  static size_t exact_waves(const std::vector<CsvRow>& table, uint64_t wave_size = 64) {
    size_t checked = 0;
    for (const CsvRow& row : table) {
      if (row.at("Counter_Name") != "SQ_WAVES") continue;
      const uint64_t workgroup = std::stoull(row.at("Workgroup_Size"));
      const uint64_t waves =
          std::stoull(row.at("Grid_Size")) / workgroup * ((workgroup + wave_size - 1) / wave_size);
      EXPECT_EQ(row.at("Counter_Value"), std::to_string(waves) + ".000000") << row.at("Dispatch_Id");
      ++checked;
    }
    return checked;
  }

  TempDir folder;
};

}  // namespace aqlprof::test
