// Decodes one shader engine's thread trace, in constant memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/progress.h"
#include "profiler/decode/records.h"
#include "profiler/decode/steps.h"

namespace aqlprof::decode {

// Takes a target such as "gfx942" or "gfx90a:xnack-", or a generation such as "gfx11".
// Throws std::invalid_argument, with the name, for any other.
Generation generation_of(std::string_view target);

// Damage becomes notices. Only data that is no trace of the generation throws, std::runtime_error.
class Decoder {
 public:
  // With no generation, the data must start with a header: all does but gfx9 data from the v1 API.
  explicit Decoder(Listener& listener, std::optional<Generation> generation = {},
                   const StepOptions& steps = {});
  ~Decoder();

  // The next bytes, in pieces of any size.
  void feed(std::span<const std::uint8_t> bytes);

  // Call once, after the last piece.
  Summary finish();

  // Known once the header has been read.
  std::optional<Generation> generation() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// These also throw std::system_error if the file cannot be read. Messages do not name the file.
Summary decode_file(const std::filesystem::path& path, Decoder& decoder, Progress* progress = nullptr);
Summary decode_file(const std::filesystem::path& path, Listener& listener,
                    std::optional<Generation> generation = {});

}  // namespace aqlprof::decode
