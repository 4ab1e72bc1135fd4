// Decodes one shader engine's thread trace, in constant memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "profiler/decode/records.h"

namespace aqlprof::decode {

// Takes a target such as "gfx942" or "gfx90a:xnack-", or a generation such as "gfx11".
// Throws std::invalid_argument, with the name, for any other.
Generation generation_of(std::string_view target);

// Damage becomes notices. Only data that is no trace of the generation throws, std::runtime_error.
class Decoder {
 public:
  // With no generation, the data must start with a header: all does but gfx9 data from the v1 API.
  explicit Decoder(Listener& listener, std::optional<Generation> generation = {});
  ~Decoder();

  // The next bytes, in pieces of any size.
  void feed(std::span<const std::uint8_t> bytes);

  // Call once, after the last piece.
  Summary finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Also throws std::system_error if the file cannot be read. Messages do not name the file.
Summary decode_file(const std::filesystem::path& path, Listener& listener,
                    std::optional<Generation> generation = {});

}  // namespace aqlprof::decode
