// LLVM's tables do not say which target has an opcode, but its disassembler does. So it is shown every value
// of each encoding's opcode field.
#include "simulator/coverage/opcodes.h"

#include <array>
#include <span>
#include <stdexcept>

#include "isa/disassembler.h"
#include "isa/syntax.h"

namespace aqlprof::test {
namespace {

constexpr size_t kSpecimens = 64;

struct Sweep {
  uint32_t fixed;
  uint32_t varying;  // bits of the first word
  std::vector<uint32_t> second_words = {0};
};

// An opcode is only recognised if its operands are of the right kind, and its unused fields have one value.
const std::vector<uint32_t> kSources = {0x04020100, 0x00020100, 0x00000100, 0, 0x1c020100, 0x18020100};
const std::vector<uint32_t> kAddresses = {0, 0x007f0000, 0x007d0000, 0x007c0000, 0x00800000};

const Sweep kPackedSweeps[] = {{0xd3800000, 0x007f4000, kSources}, {0xcc000000, 0x007f4000, kSources}};

const Sweep kOtherSweeps[] = {
    {0x00000100, 0x7e000000},              // VOP2
    {0x7c000100, 0x01fe0000},              // VOPC
    {0x7e000000, 0x0001ff00},              // VOP1
    {0x80000000, 0x3f800000},              // SOP2 and SOPK
    {0xbe800000, 0x0000ff00},              // SOP1
    {0xbf000000, 0x00ff0000},              // SOPC and SOPP
    {0xbf800001, 0x007f0000},              // a message that exists
    {0xc0000000, 0x3fff0000},              // all that have 64 bits or more
    {0xc8000000, 0x03fe0000, {0x0100}},    // VOPD
    {0xd0000000, 0x07ff0000, kSources},    // VOP3
    {0xdc000000, 0x01ffc000, kAddresses},  // flat, scratch and global
    {0xec00007c, 0x033fc000},              // the same on gfx12
    {0xc4000000, 0x003fc000, kAddresses},  // buffers on gfx12
    {0xe0000000, 0x0bffc000},              // buffers
    {0xf4000000, 0x0007e000},              // scalar memory on gfx12
};

class Sweeper {
 public:
  Sweeper(const std::string& target, uint32_t wave_size) : disassembler_(target, wave_size) {
    sweep(kPackedSweeps);
    // A scaled matrix instruction is an ordinary one after a prefix.
    for (uint32_t opcode = 0; opcode < 128; ++opcode)
      show({0xd3ac0000, 0x20100, 0xd3800800 | opcode << 16, 0x04020100});
  }

  void sweep(std::span<const Sweep> sweeps) {
    for (const Sweep& each : sweeps) {
      for (const uint32_t second : each.second_words) {
        uint32_t bits = 0;
        do {
          show({each.fixed | bits, second});
          bits = (bits - each.varying) & each.varying;
        } while (bits != 0);
      }
    }
  }

  Opcodes opcodes;

 private:
  void show(std::array<uint32_t, 4> words) {
    const auto found = disassembler_.first(std::as_bytes(std::span(words)));
    if (!found || found->text.find("/*") != std::string::npos) return;  // LLVM objects to an operand
    const size_t join = found->text.find(" :: ");
    const std::string last = found->text.substr(join == std::string::npos ? 0 : join + 4);
    std::vector<Specimen>& specimens =
        opcodes[isa::parse_instruction(last.substr(0, last.find(' ')))[0].mnemonic];
    if (specimens.size() < kSpecimens) specimens.push_back({found->text, found->size, words[0]});
  }

  isa::Disassembler disassembler_;
};

}  // namespace

bool llvm_knows(const std::string& target) try {
  const isa::Disassembler disassembler(target, 64);
  return true;
} catch (const std::runtime_error&) {
  return false;
}

Opcodes opcodes_of(const std::string& target, uint32_t wave_size) {
  Sweeper sweeper(target, wave_size);
  sweeper.sweep(kOtherSweeps);
  return std::move(sweeper.opcodes);
}

Opcodes matrix_opcodes_of(const std::string& target, uint32_t wave_size) {
  Opcodes opcodes = Sweeper(target, wave_size).opcodes;
  std::erase_if(opcodes, [](const auto& opcode) {
    const std::string& name = opcode.first;
    return name == "v_mfma_ld_scale_b32" ||
           (name.find("mfma") == std::string::npos && name.find("wmma") == std::string::npos);
  });
  return opcodes;
}

}  // namespace aqlprof::test
