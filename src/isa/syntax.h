// An instruction's text, taken apart. LLVM's syntax is stable, where its tables of operands are private.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aqlprof::isa {

// One numbering for all registers. The scalar ones have their numbers on gfx10.
inline constexpr uint16_t kFlatScratch = 102, kVcc = 106, kFirstTtmp = 108, kM0 = 124, kNull = 125,
                          kExec = 126;
inline constexpr uint16_t kFirstVector = 256, kFirstAccumulator = 512, kRegisters = 768;

struct Operand {
  enum class Kind : uint8_t {
    kRegisters,
    kInteger,  // a constant in the instruction's own bits
    kReal,     // likewise, such as 0.5
    kLiteral,  // written in hexadecimal
    kName,     // such as off or src_shared_base
  };
  enum class Half : uint8_t { kWhole, kLow, kHigh };

  Kind kind = Kind::kName;
  uint16_t first = 0;
  uint16_t count = 0;
  Half half = Half::kWhole;
  bool negated = false;
  bool absolute = false;
  bool sign_extended = false;
  int64_t integer = 0;
  double real = 0;
  std::string name;

  bool is_vector() const { return kind == Kind::kRegisters && first >= kFirstVector; }
};

// `glc` has no value; that of `offset:16` and of `vmcnt(16)` is "16"; that of `op_sel:[0,1]` is "0,1".
struct Modifier {
  std::string name;
  std::string value;
};

struct Syntax {
  std::string mnemonic;  // without the encoding's suffix: _e32, _e64, _dpp or _sdwa
  std::vector<Operand> operands;
  std::vector<Modifier> modifiers;

  const Modifier* find(std::string_view modifier) const;
  bool has(std::string_view modifier) const { return find(modifier) != nullptr; }
  // These throw std::invalid_argument for a value of another form.
  std::optional<int64_t> number(std::string_view modifier) const;
  std::vector<int64_t> numbers(std::string_view modifier) const;
};

// Two for a dual-issue instruction, else one. Throws std::invalid_argument.
std::vector<Syntax> parse_instruction(std::string_view text);

}  // namespace aqlprof::isa
