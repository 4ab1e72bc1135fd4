// The code that traced waves ran. Files are read, and functions disassembled, when a wave first needs them.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/code_object.h"
#include "isa/disassembler.h"
#include "profiler/decode/footprint.h"

namespace aqlprof::decode {

struct CodeFile {
  std::filesystem::path path;
  std::optional<std::uint64_t> id;  // that of the markers in the trace

  // Takes the id from a name such as "out_gfx942_code_object_id_3.out".
  static CodeFile named(const std::filesystem::path& path);
};

struct Function;

struct Line {
  Footprint footprint;
  std::uint32_t index;  // unique in the program; the number before a function's first is free for its heading
  std::uint64_t address;
  std::uint64_t following;  // the addresses of the next instruction, and of a branch's target
  std::uint64_t target;
  const Function* function;
  mutable const Line* successors[2] = {};  // for these two, once they are known
  std::string text;

  // Such as "transpose+0x40".
  std::string where() const;
};

class Module;

struct Function {
  Module* module;
  std::string symbol;
  std::uint32_t wave_size;
  std::vector<Line> lines;
};

// One code object.
class Module {
 public:
  Module(CodeFile file, std::uint64_t number, std::uint32_t& lines_in_program);

  const CodeFile& file() const { return file_; }
  std::uint64_t number() const { return number_; }  // its id, or another number if it has none
  // Throws std::runtime_error if the file is no code object.
  const isa::CodeObject& object();
  const std::map<std::uint64_t, Function>& functions() const { return functions_; }

  // The first instruction from this address on that leaves a step. Null if no instruction starts there.
  const Line* line_from(std::uint64_t address, std::uint32_t wave_size);

 private:
  const Line* line_at(std::uint64_t address, std::uint32_t wave_size);
  const Function* disassemble(std::uint64_t address, std::uint32_t wave_size);

  CodeFile file_;
  std::uint64_t number_;
  std::uint32_t& lines_in_program_;
  std::optional<isa::CodeObject> object_;
  std::map<std::uint32_t, isa::Disassembler> disassemblers_;  // by wave size
  std::map<std::uint64_t, Function> functions_;               // by address
};

class Program {
 public:
  explicit Program(std::span<const CodeFile> files);
  Program(const Program&) = delete;

  std::deque<Module>& modules() { return modules_; }

 private:
  std::uint32_t lines_ = 0;
  std::deque<Module> modules_;
};

// Null if the code ends there.
inline const Line* successor(const Line& line, bool taken) {
  const Line*& known = line.successors[taken ? 1 : 0];
  if (known == nullptr) [[unlikely]] {
    known = line.function->module->line_from(taken ? line.target : line.following, line.function->wave_size);
  }
  return known;
}

}  // namespace aqlprof::decode
