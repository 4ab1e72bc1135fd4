// Runs programs as a user would, for tests.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace aqlprof::test {

struct Outcome {
  int code;  // 128 + the signal, if one ended the program
  std::string out;
  std::string err;
};

// Runs to the end, with no shell. To change the environment or the folder, start with `env`.
Outcome run(const std::vector<std::string>& command);

// Runs the `aqlprof` of this build.
Outcome run_aqlprof(std::vector<std::string> arguments);

std::string read_file(const std::filesystem::path& path);

// A new folder that is removed with the object.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace aqlprof::test
