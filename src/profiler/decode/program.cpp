#include "profiler/decode/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <utility>

namespace aqlprof::decode {
namespace {

constexpr std::uint32_t kWordBytes = 4;

Line read_line(isa::Disassembler& disassembler, std::span<const std::byte> code, std::uint64_t address) {
  std::uint32_t word = 0;
  std::memcpy(&word, code.data(), sizeof word);
  isa::Disassembly instruction =
      disassembler.first(code).value_or(isa::Disassembly{kWordBytes, fmt::format(".long {:#010x}", word)});
  const std::uint64_t following = address + instruction.size;
  return {.footprint = footprint_of(instruction.text),
          .address = address,
          .following = following,
          .target = following + std::int64_t{static_cast<std::int16_t>(word)} * kWordBytes,
          .text = std::move(instruction.text)};
}

}  // namespace

CodeFile CodeFile::named(const std::filesystem::path& path) {
  constexpr std::string_view kMark = "code_object_id_";
  const std::string stem = path.stem();
  const std::size_t mark = stem.rfind(kMark);
  if (mark == std::string::npos) return {path};
  std::uint64_t id = 0;
  const char* end = stem.data() + stem.size();
  const auto [rest, error] = std::from_chars(stem.data() + mark + kMark.size(), end, id);
  return error == std::errc() && rest == end ? CodeFile{path, id} : CodeFile{path};
}

std::string Line::where() const {
  return fmt::format("{}+{:#x}", isa::demangled(function->symbol), address - function->lines.front().address);
}

Module::Module(CodeFile file, std::uint64_t number, std::uint32_t& lines_in_program)
    : file_(std::move(file)), number_(number), lines_in_program_(lines_in_program) {}

const isa::CodeObject& Module::object() { return object_ ? *object_ : object_.emplace(file_.path); }

const Line* Module::line_from(std::uint64_t address, std::uint32_t wave_size) {
  const Line* line = line_at(address, wave_size);
  while (line != nullptr && line->footprint.presence == Footprint::Presence::kNever) {
    line = line_at(line->following, wave_size);
  }
  return line;
}

const Line* Module::line_at(std::uint64_t address, std::uint32_t wave_size) {
  const auto after = functions_.upper_bound(address);
  const Function* function = after == functions_.begin() ? nullptr : &std::prev(after)->second;
  if (function == nullptr || address >= function->lines.back().following) {
    function = disassemble(address, wave_size);
  }
  if (function == nullptr) return nullptr;
  const auto line = std::ranges::lower_bound(function->lines, address, {}, &Line::address);
  return line != function->lines.end() && line->address == address ? &*line : nullptr;
}

// Code that has no symbol counts as a function from this address to the next that is known.
const Function* Module::disassemble(std::uint64_t address, std::uint32_t wave_size) {
  const isa::Symbol* symbol = object().symbol_at(address);
  if (symbol != nullptr && !symbol->is_code) return nullptr;
  const std::uint64_t start = symbol != nullptr ? symbol->address : address;
  std::span<const std::byte> code = object().bytes_at(start);
  const auto end_at = [&](std::uint64_t end) { code = code.first(std::min(code.size(), end - start)); };
  if (symbol != nullptr && symbol->size != 0) end_at(start + symbol->size);
  const auto& symbols = object().symbols();
  if (const auto next = std::ranges::upper_bound(symbols, start, {}, &isa::Symbol::address);
      next != symbols.end()) {
    end_at(next->address);
  }
  if (const auto next = functions_.lower_bound(start); next != functions_.end()) end_at(next->first);
  if (code.size() < kWordBytes) return nullptr;

  isa::Disassembler& disassembler =
      disassemblers_.try_emplace(wave_size, object().target(), wave_size).first->second;
  Function& function = functions_[start];
  function = {this, symbol != nullptr ? symbol->name : fmt::format("{:#x}", start), wave_size};
  ++lines_in_program_;
  for (std::uint64_t offset = 0; offset + kWordBytes <= code.size();) {
    Line& line = function.lines.emplace_back(read_line(disassembler, code.subspan(offset), start + offset));
    line.index = lines_in_program_++;
    line.function = &function;
    offset = line.following - start;
  }
  return &function;
}

Program::Program(std::span<const CodeFile> files) {
  std::uint64_t last_number = 0;
  for (const CodeFile& file : files) last_number = std::max(last_number, file.id.value_or(0));
  for (const CodeFile& file : files) modules_.emplace_back(file, file.id ? *file.id : ++last_number, lines_);
}

}  // namespace aqlprof::decode
