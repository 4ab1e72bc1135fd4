#include "profiler/decode/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "base/stream.h"
#include "profiler/decode/header.h"
#include "profiler/decode/scanner.h"

namespace aqlprof::decode {

// Collects pieces of any size into windows for the scanner.
class Decoder::State {
 public:
  State(Listener& listener, std::optional<Generation> generation, const StepOptions& steps)
      : listener_(listener), step_options_(steps) {
    summary_.generation = generation;
  }

  void feed(std::span<const std::uint8_t> bytes) {
    while (!bytes.empty()) {
      const auto piece = bytes.first(std::min(bytes.size(), kCapacity - held_));
      std::ranges::copy(piece, buffer_.data() + held_);
      bytes = bytes.subspan(piece.size());
      held_ += piece.size();
      summary_.bytes += piece.size();
      if (!scanner_ && held_ >= kHeaderBytes) begin();
      if (held_ >= 2 * Scanner::kLookahead) scan(summary_.bytes - Scanner::kLookahead);
    }
  }

  Summary finish() {
    if (scanner_) {
      scan(summary_.bytes);
      scanner_->finish(2 * summary_.bytes);
    } else {
      ++summary_.notices[static_cast<std::size_t>(NoticeKind::kTruncated)];
      listener_.notice({NoticeKind::kTruncated, summary_.bytes, 0,
                        summary_.bytes == 0 ? "there is no data" : "the data ends inside its header"});
    }
    return summary_;
  }

  std::optional<Generation> generation() const { return summary_.generation; }

 private:
  static constexpr std::size_t kCapacity = 64 << 10;

  void begin() {
    const std::optional<Header> header = parse_header(load_word(buffer_.data()));
    const Generation generation = choose_generation(header);
    summary_.generation = generation;
    if (header) summary_.engine = header->engine;
    if (step_options_.listener != nullptr) {
      steps_ = std::make_unique<StepReader>(generation, step_options_);
      if (header) steps_->header(load_word(buffer_.data()));
    }
    scanner_.emplace(generation, header ? kHeaderBytes : 0, listener_, summary_, steps_.get());
    if (!header && generation != Generation::kGfx9) {
      scanner_->lose_step(0, "the header of a " + name_of(generation) + " trace is missing");
    }
  }

  Generation choose_generation(const std::optional<Header>& header) const {
    const std::optional<Generation> named = summary_.generation;
    if (!header) {
      if (named) return *named;
      throw std::runtime_error(
          "no thread-trace header at offset 0; if this is gfx9 data from the v1 API, which has none, name "
          "the GPU");
    }
    if (!header->generation) {
      throw std::runtime_error(
          fmt::format("the header at offset 0 has version {}, whose layout is unknown", header->version));
    }
    if (named && named != header->generation) {
      throw std::runtime_error(
          fmt::format("the header at offset 0 is that of a {} trace, but a {} GPU was named",
                      name_of(*header->generation), name_of(*named)));
    }
    return *header->generation;
  }

  // Reads the tokens that begin before the offset, and keeps the rest.
  void scan(std::uint64_t stop) {
    const std::uint64_t first = summary_.bytes - held_;
    std::fill_n(buffer_.data() + held_, Window::kSlack, 0);
    scanner_->scan({buffer_.data(), 2 * first, 2 * summary_.bytes}, 2 * stop);
    const std::size_t used = scanner_->position() / 2 - first;
    held_ -= used;
    std::memmove(buffer_.data(), buffer_.data() + used, held_);
  }

  Listener& listener_;
  StepOptions step_options_;
  Summary summary_;
  std::unique_ptr<StepReader> steps_;
  std::optional<Scanner> scanner_;
  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(kCapacity + Window::kSlack);
  std::size_t held_ = 0;
};

Decoder::Decoder(Listener& listener, std::optional<Generation> generation, const StepOptions& steps)
    : state_(std::make_unique<State>(listener, generation, steps)) {}

Decoder::~Decoder() = default;

void Decoder::feed(std::span<const std::uint8_t> bytes) { state_->feed(bytes); }

Summary Decoder::finish() { return state_->finish(); }

std::optional<Generation> Decoder::generation() const { return state_->generation(); }

Summary decode_file(const std::filesystem::path& path, Decoder& decoder, Progress* progress) {
  const File file = checked(std::fopen(path.c_str(), "rb"), "cannot open the trace");
  read_pieces(file.get(), "cannot read the trace", [&](auto piece) {
    decoder.feed(piece);
    if (progress != nullptr) progress->advance(piece.size());
  });
  return decoder.finish();
}

Summary decode_file(const std::filesystem::path& path, Listener& listener,
                    std::optional<Generation> generation) {
  Decoder decoder(listener, generation);
  return decode_file(path, decoder);
}

}  // namespace aqlprof::decode
