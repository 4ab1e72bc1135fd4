#include "profiler/decode/code_map.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/address_ranges.h"
#include "base/escape.h"
#include "profiler/decode/matching.h"

namespace aqlprof::decode {
namespace {

constexpr std::uint64_t kLoadAlignment = 4096;
constexpr std::uint64_t kPreloadPrologue = 256;   // which firmware skips if it loads the arguments itself
constexpr std::size_t kMostRemembered = 1 << 16;  // so that a damaged trace cannot fill the memory

template <class Map>
void make_room(Map& map) {
  if (map.size() >= kMostRemembered) map.clear();
}

bool has_name(const isa::Kernel& kernel, const std::string& name) {
  if (kernel.name == name) return true;
  const std::string shown = isa::demangled(kernel.name);
  return shown == name || shown.starts_with(name + "(");
}

}  // namespace

// An unloaded object stays until another takes its place, since its last waves may still be waiting here.
void CodeMap::marker(const Marker& marker) {
  if (marker.kind != MarkerKind::kCodeObjectLoad) return;
  Load load{marker.value, marker.address, marker.size};
  for (const std::optional<std::uint64_t> id :
       {std::optional(marker.value), std::optional<std::uint64_t>()}) {
    if (!load.modules.empty()) break;
    for (Module& module : program_.modules()) {
      if (module.file().id == id) load.modules.push_back(&module);
    }
  }
  const auto forget = [&](auto& map) {
    map.erase(map.lower_bound(load.base), map.lower_bound(std::max(load.base, load.base + load.size)));
  };
  forget(loads_);
  forget(entries_);
  forget(names_);
  make_room(loads_);
  loads_[marker.address] = std::move(load);
}

std::vector<CodeMap::Candidate> CodeMap::candidates(std::uint64_t entry, Generation generation,
                                                    std::string& problem) {
  const Load* load = range_holding(loads_, entry);
  std::vector<Module*> modules;
  if (load != nullptr) {
    modules = load->modules;
    problem = fmt::format("the wave ran code object {}, which was not given", load->id);
  } else {
    for (Module& module : program_.modules()) modules.push_back(&module);
    problem = "no code object was given";
  }

  std::vector<Candidate> found;
  for (Module* module : modules) {
    const std::string file = shown_path(module->file().path.filename().native());
    if (!module->object().target().starts_with(name_of(generation))) {
      problem = fmt::format("the trace is of a {} GPU, and {} is for {}", name_of(generation), file,
                            module->object().target());
      continue;
    }
    problem = load != nullptr
                  ? fmt::format("the wave ran a kernel at {:#x} in code object {}, and {} has none there",
                                entry - load->base, load->id, file)
              : only_kernel_.empty() ? file + " has no kernel"
                                     : "no code object has a kernel named " + in_quotes(only_kernel_);
    for (const isa::Kernel& kernel : module->object().kernels()) {
      const bool skips = kernel.descriptor.kernarg_preload != 0 &&
                         (entry - kernel.entry()) % kLoadAlignment == kPreloadPrologue;
      const std::uint64_t first = kernel.entry() + (skips ? kPreloadPrologue : 0);
      const bool is_possible = load != nullptr ? first == entry - load->base
                                               : only_kernel_.empty() || has_name(kernel, only_kernel_);
      if (is_possible) found.push_back({module, &kernel, first});
    }
  }
  return found;
}

Position CodeMap::choose(const TracedWave& wave, Generation generation) {
  std::string problem;
  std::vector<Candidate> all = candidates(wave.entry, generation, problem);
  if (all.empty()) return {.problem = problem};

  std::vector<Candidate> fitting;
  if (all.size() == 1) fitting = all;
  // A kernel keeps its place within a page, unless its code was moved to another file.
  for (const bool in_place : {true, false}) {
    if (!fitting.empty()) break;
    for (const Candidate& candidate : all) {
      if (((wave.entry - candidate.entry) % kLoadAlignment == 0) != in_place) continue;
      const Line* line = candidate.line();
      if (line != nullptr && fits(*line, wave.steps)) fitting.push_back(candidate);
    }
  }
  if (fitting.empty()) return {.problem = fmt::format("the wave fits none of the {} kernels", all.size())};
  if (fitting.size() > 1) {
    return {.problem = fmt::format("the wave fits both {} and {}; name one with --kernel",
                                   in_quotes(isa::demangled(fitting[0].kernel->name)),
                                   in_quotes(isa::demangled(fitting[1].kernel->name)))};
  }
  const Candidate& chosen = fitting[0];
  return {chosen.line(), wave.entry - chosen.entry, "the kernel's entry holds no code"};
}

Position CodeMap::entry(const TracedWave& wave, Generation generation) {
  if (wave.entry == 0) return choose(wave, generation);
  if (const auto known = entries_.find(wave.entry); known != entries_.end()) return known->second;
  make_room(entries_);
  const Position& position = entries_[wave.entry] = choose(wave, generation);
  if (position.line != nullptr) names_[wave.entry] = position.line->function->symbol;
  return position;
}

const std::string& CodeMap::kernel_name(std::uint64_t entry) {
  make_room(names_);
  const auto [known, is_new] = names_.try_emplace(entry);
  const Load* load = is_new ? range_holding(loads_, entry) : nullptr;
  if (load != nullptr && load->modules.size() == 1) {
    const isa::Symbol* symbol = load->modules[0]->object().symbol_at(entry - load->base);
    if (symbol != nullptr) known->second = symbol->name;
  }
  return known->second;
}

Position CodeMap::jump(std::uint64_t address, const Position& from) {
  const Load* load = range_holding(loads_, address);
  const Function* caller = from.line != nullptr ? from.line->function : nullptr;
  Module* module = nullptr;
  if (caller != nullptr && (load == nullptr || load->base == from.base)) {
    module = caller->module;
  } else if (load != nullptr && load->modules.size() == 1) {
    module = load->modules[0];
  }
  const std::uint64_t base = load != nullptr ? load->base : from.base;
  if (module != nullptr) {
    const auto& kernels = module->object().kernels();
    const std::uint32_t wave_size = caller != nullptr ? caller->wave_size
                                    : kernels.empty() ? 64
                                                      : kernels[0].descriptor.wave_size();
    if (const Line* line = module->line_from(address - base, wave_size)) return {line, base};
  }
  return {.problem = fmt::format("the wave went to {:#x}, which is not in the code that was given", address)};
}

}  // namespace aqlprof::decode
