// The names that one GPU knows: built-in counters and metrics, and the user's own.
#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profiler/metrics/counter_blocks.h"
#include "profiler/metrics/definitions.h"
#include "profiler/metrics/formula.h"
#include "profiler/metrics/requests.h"

namespace aqlprof::metrics {

inline constexpr size_t kMaxRequests = 4096;

// A request for a name, block or instance that this GPU lacks, though another GPU may have it.
class UnknownName : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Whether any supported target has a built-in counter or metric of this name.
bool exists_on_some_target(std::string_view name);

// Constant once made, so threads may share it.
class Catalogue {
 public:
  // A user's definition replaces a built-in one of the same name. All that apply to this GPU are checked
  // here: a cycle or an unknown name throws std::runtime_error with file, line and cause.
  explicit Catalogue(Topology topology, const std::vector<Definition>& extra = {});

  const CounterBlocks& gpu() const { return gpu_; }
  const std::map<std::string, Definition, std::less<>>& definitions() const { return definitions_; }

  // Takes NAME, NAME[3], BLOCK:ID, BLOCK[3]:ID, a formula or NAME=FORMULA, in any letter case that leaves no
  // doubt. Throws UnknownName with the nearest matches, or std::runtime_error for any other fault.
  Quantity resolve(std::string_view request) const;

  // The names that a pattern with * and ? stands for, or else the request itself. A formula is no pattern.
  // Throws UnknownName if nothing matches.
  std::vector<std::string> expand(const std::string& request) const;

  // A raw counter, under the name that name_of() gives it.
  Quantity quantity_of(const Counter& counter) const;

  // Use this for a user's list. It drops repeats, and binds SQ_ACCUM_PREV and SQ_ACCUM_PREV_HIRES to the
  // SQ counter before them. With `unknown`, requests that this GPU lacks are put there and do not throw.
  struct Refusal {
    std::string request;
    std::string reason;
  };
  std::vector<Quantity> resolve_all(const std::vector<std::string>& requests,
                                    std::vector<Refusal>* unknown = nullptr) const;

  // The same, but repeats stay.
  std::vector<Quantity> resolve_each(const std::vector<std::string>& requests,
                                     std::vector<Refusal>* unknown = nullptr) const;

  // Such as TCC_HIT[3] or accumulate(SQ_LEVEL_WAVES,HIGH_RES); BLOCK:ID if the event has no name.
  std::string name_of(const Counter& counter) const;
  std::string name_of(const Event& event) const;  // without the instance

  // The definition of exactly this name, or else the only one that differs in letter case. May be null.
  const Definition* find(std::string_view name) const;

  // The same, or what the name spells out: an older spelling, or a counter with _sum, _avr, _min, _max or
  // _ACCUM.
  std::optional<Definition> look_up(std::string_view name) const;

  // A user's definition that is named NAME[3], if the reference is to one.
  const Definition* find_channel(const Reference& reference) const;

  // Says that this GPU lacks the name, which GPUs have it, and which names are near.
  std::string explain_unknown(std::string_view name) const;

 private:
  void add(const Definition& definition);
  std::optional<Definition> find_respelt(std::string_view name) const;
  Quantity resolve_formula(std::string_view text) const;

  CounterBlocks gpu_;
  std::map<std::string, Definition, std::less<>> definitions_;
  std::multimap<std::string, std::string> spellings_;                    // by the name in capitals
  std::map<std::pair<std::string, uint32_t>, std::string> event_names_;  // by block and event
  std::map<std::string, Definition> for_other_targets_;  // the user's, by the name in capitals
};

}  // namespace aqlprof::metrics
