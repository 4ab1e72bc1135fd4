// Traces HSA calls, by wrapping every function of the runtime's tables.
#include <fmt/core.h>

#include "profiler/tool/host/hsa_functions.h"
#include "profiler/tool/host/wrapper.h"

namespace aqlprof::tool {
namespace {

template <records::Domain kOf, const auto& kFunctions, size_t kMostWords = 12>
struct HsaList {
  static constexpr records::Domain kDomain = kOf;
  static constexpr const auto& kNames = kFunctions;
  static constexpr size_t kWords = kMostWords;

  static void* next(size_t index) { return wrapped[index]; }
  static inline std::array<void*, kFunctions.size()> wrapped{};
};

// `slot_of` gives null for a function that the table lacks.
template <typename List, typename SlotOf>
void wrap_table(Context& context, SlotOf slot_of) {
  if (!context.calls.wants(List::kDomain)) return;
  for (size_t index = 0; index < List::kNames.size(); ++index) {
    void** slot = slot_of(index);
    // The tables of extensions keep our wrappers when the runtime starts again.
    if (slot == nullptr || *slot == nullptr || *slot == Wrappers<List>::at(index)) continue;
    List::wrapped[index] = std::exchange(*slot, Wrappers<List>::at(index));
  }
  if (slot_of(List::kNames.size()) != nullptr) {
    context.recorder.warn(
        fmt::format("the HSA runtime's functions after {} are newer than aqlprof, and are not traced",
                    List::kNames.back()));
  }
}

auto slots_of(void* table) {
  return [functions = ApiTable::functions_of(table)](size_t index) {
    return index < functions.size() ? &functions[index] : nullptr;
  };
}

}  // namespace

void hook_hsa_calls(const ApiTable& table, Context& context) {
  using records::Domain;
  wrap_table<HsaList<Domain::kHsaCore, kCoreFunctions>>(context, slots_of(table.root().core_));
  wrap_table<HsaList<Domain::kHsaAmd, kAmdFunctions>>(context,
                                                      [&](size_t index) { return table.amd_slot(index); });
  wrap_table<HsaList<Domain::kHsaImage, kImageFunctions>>(context, slots_of(table.root().image_ext_));
  // hsa_ext_program_finalize takes a structure of 18 words.
  wrap_table<HsaList<Domain::kHsaFinalizer, kFinalizerFunctions, 24>>(context,
                                                                      slots_of(table.root().finalizer_ext_));
}

}  // namespace aqlprof::tool
