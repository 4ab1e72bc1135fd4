#include "base/small_file.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>

#include "base/escape.h"

namespace aqlprof {

std::string read_small_file(const std::filesystem::path& path, size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string text(limit + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    throw std::runtime_error(
        fmt::format("cannot read {}: {}", one_line(path.string()), std::strerror(errno)));
  }
  text.resize(file.gcount());
  if (text.size() > limit) {
    throw std::runtime_error(
        fmt::format("{} is larger than the limit of {} KiB", one_line(path.string()), limit >> 10));
  }
  return text;
}

}  // namespace aqlprof
