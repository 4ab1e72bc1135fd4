#include "base/text_output.h"

#include <utility>

namespace aqlprof {

void write_to_stream(std::FILE* stream, std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
  if (!written && errno == EPIPE) std::clearerr(stream);
}

void WaitingText::deliver(std::string_view text) {
  if (!overflow_) overflow_ = checked(std::tmpfile(), "cannot create a temporary file");
  check_stream(std::fwrite(text.data(), 1, text.size(), overflow_.get()) == text.size(),
               "cannot write a temporary file");
}

void WaitingText::move_to(TextOutput& out) {
  if (const File file = std::move(overflow_)) {
    check_stream(std::fseek(file.get(), 0, SEEK_SET) == 0, "cannot write a temporary file");
    read_pieces(file.get(), "cannot read a temporary file", [&](auto piece) {
      out.write({reinterpret_cast<const char*>(piece.data()), piece.size()});
    });
  }
  out.write(std::exchange(pending_, {}));
}

}  // namespace aqlprof
