// Follows each wave of a trace through its code.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "profiler/decode/decoder.h"
#include "profiler/decode/program.h"
#include "profiler/decode/steps.h"

namespace aqlprof::decode {

// One run of one instruction. The times have rocprofv3's meanings.
struct Execution {
  const Line* line;
  StepKind kind;
  bool has_token = true;  // otherwise `issue` is only a bound
  std::uint64_t start;
  std::uint64_t issue;
  std::uint64_t latency;  // includes the stall
  std::uint64_t stall;
  std::uint64_t idle;  // before its start
};

// A stretch of a wave whose instructions could not be placed.
struct Loss {
  Place place;
  std::uint64_t time;
  const Line* line;  // where the wave was, if that is known
  std::string cause;
  std::uint64_t instructions = 0;
};

class PathListener {
 public:
  virtual ~PathListener() = default;

  // For every wave of the engine, in order of time. `kernel` is empty if it is not known.
  virtual void launch(const Place&, std::uint64_t /*time*/, const std::string& /*kernel*/) {}
  virtual void retire(const Place&, std::uint64_t /*time*/) {}

  // For the waves that were traced in detail. Each gets its instructions in order, then `done`.
  virtual void executed(const TracedWave&, std::span<const Execution>) {}
  virtual void lost(const Loss&) {}
  virtual void done(const TracedWave&) {}
};

struct FollowOptions {
  std::optional<Generation> generation;
  std::uint32_t cu = 0;  // the one traced in detail, for gfx9 data from the v1 API
  std::string kernel;    // if not empty, the only one to try where the trace does not say which ran
};

// A Decoder that also tells `paths` what the waves ran.
class PathDecoder {
 public:
  PathDecoder(Program& program, Listener& listener, std::span<PathListener* const> paths,
              const FollowOptions& options);
  ~PathDecoder();

  Decoder& decoder();

 private:
  class Follower;
  std::unique_ptr<Follower> follower_;
};

}  // namespace aqlprof::decode
