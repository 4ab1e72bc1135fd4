// C streams, which tell why they failed.
#pragma once

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <system_error>
#include <vector>

namespace aqlprof {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

inline void check_stream(bool is_good, std::string_view failure) {
  if (is_good) return;
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), std::string(failure));
}

inline File checked(std::FILE* opened, std::string_view failure) {
  check_stream(opened != nullptr, failure);
  return File(opened);
}

template <class Use>
void read_pieces(std::FILE* file, std::string_view failure, Use use) {
  std::vector<std::uint8_t> piece(64 << 10);
  while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), file)) {
    use(std::span<const std::uint8_t>(piece.data(), size));
  }
  check_stream(std::ferror(file) == 0, failure);
}

}  // namespace aqlprof
