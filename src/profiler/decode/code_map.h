// Finds the code at the addresses that a trace names.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "profiler/decode/program.h"
#include "profiler/decode/records.h"
#include "profiler/decode/steps.h"

namespace aqlprof::decode {

struct Position {
  const Line* line = nullptr;
  std::uint64_t base = 0;  // where the line's code object was loaded
  std::string problem;     // if there is no line
};

class CodeMap {
 public:
  CodeMap(Program& program, std::string only_kernel)
      : program_(program), only_kernel_(std::move(only_kernel)) {}

  void marker(const Marker& marker);

  // Where markers do not settle it, the wave's steps choose among the kernels.
  Position entry(const TracedWave& wave, Generation generation);
  // Empty if the markers and the waves so far do not say.
  const std::string& kernel_name(std::uint64_t entry);
  // `from` is where the wave was last, if that is known.
  Position jump(std::uint64_t address, const Position& from);

 private:
  struct Load {
    std::uint64_t id, base, size;
    std::vector<Module*> modules;  // those that may be it
  };
  struct Candidate {
    Module* module;
    const isa::Kernel* kernel;
    std::uint64_t entry;

    const Line* line() const { return module->line_from(entry, kernel->descriptor.wave_size()); }
  };

  std::vector<Candidate> candidates(std::uint64_t entry, Generation generation, std::string& problem);
  Position choose(const TracedWave& wave, Generation generation);

  Program& program_;
  std::string only_kernel_;
  std::map<std::uint64_t, Load> loads_;        // by base
  std::map<std::uint64_t, Position> entries_;  // by address
  std::map<std::uint64_t, std::string> names_;
};

}  // namespace aqlprof::decode
