// PM4 written by hand, so that the simulator's tests owe nothing to the library's emitter.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "simulator/gpu/register_map.h"
#include "simulator/gpu/rig.h"

namespace aqlprof::sim::gpu {

inline constexpr std::nullopt_t kAll = std::nullopt;

class Commands {
 public:
  enum Opcode : uint32_t {
    kNop = 0x10,
    kPredExec = 0x23,
    kWriteData = 0x37,
    kWaitRegMem = 0x3C,
    kCopyData = 0x40,
    kEventWrite = 0x46,
    kAcquireMem = 0x58,
    kSetShReg = 0x76,
    kSetUconfigReg = 0x79,
  };
  using Level = std::optional<uint32_t>;

  explicit Commands(Rig& rig) : rig_(rig), registers_(rig.plan.target()) {}

  uint32_t address(const std::string& name) const {
    if (const hw::Register* found = registers_.find(name)) return found->address;
    throw std::invalid_argument("there is no register " + name);
  }

  Commands& raw(const std::vector<uint32_t>& words);
  Commands& packet(uint32_t opcode, const std::vector<uint32_t>& body);
  Commands& write(const std::string& name, uint32_t value) { return write(address(name), value); }
  Commands& write(uint64_t address, uint32_t value);
  Commands& index(Level engine, Level array = kAll, Level instance = kAll);
  Commands& broadcast() { return index(kAll); }
  // Through the cache.
  Commands& copy(uint64_t address, const void* to);
  Commands& flush(const void* memory, uint32_t bytes);
  Commands& wait_until(const std::string& name, uint32_t mask, uint32_t value);
  Commands& wait_for_idle() { return packet(kEventWrite, {0x407}); }
  // Puts all the commands so far under a PRED_EXEC.
  Commands& only_on(uint32_t xcc);

  // Runs the commands and forgets them.
  void run(QueueId queue = Rig::kQueue);
  // The same; the message of the fault, or nothing.
  std::string fault(QueueId queue = Rig::kQueue);
  // Appends a read and a return to broadcast, and runs the commands.
  uint32_t read(const std::string& name, uint32_t xcc = 0) { return read(address(name), xcc); }
  uint32_t read(uint64_t address, uint32_t xcc = 0);

 private:
  Rig& rig_;
  RegisterMap registers_;
  std::vector<uint32_t> words_;
};

}  // namespace aqlprof::sim::gpu
