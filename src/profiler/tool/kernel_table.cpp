#include "profiler/tool/kernel_table.h"

#include "profiler/tool/kernel_descriptor.h"

namespace aqlprof::tool {

KernelTable::KernelTable(const Runtime& hsa, Recorder& recorder, const records::KernelMatcher& matcher,
                         records::GpuSeen gpu, Symbols& symbols)
    : hsa_(hsa), recorder_(recorder), matcher_(matcher), gpu_(std::move(gpu)), symbols_(symbols) {}

const KernelTable::Entry& KernelTable::find(uint64_t kernel_object) {
  const auto known = loaded_.find(kernel_object);
  return known != loaded_.end() ? known->second : loaded_[kernel_object] = learn(kernel_object);
}

void KernelTable::forget(hsa_executable_t executable) {
  std::erase_if(loaded_,
                [&](const auto& entry) { return entry.second.executable.handle == executable.handle; });
}

KernelTable::Entry KernelTable::learn(uint64_t kernel_object) {
  const auto* address = reinterpret_cast<const void*>(kernel_object);
  records::Kernel kernel{.id = recorder_.new_kernel_id(), .node = gpu_.node};
  hsa_executable_t executable{};
  if (hsa_.loader.hsa_ven_amd_loader_query_executable(address, &executable) == HSA_STATUS_SUCCESS) {
    kernel.symbol = symbol_name(executable, kernel_object);
  }
  if (kernel.symbol.empty()) kernel.symbol = "unknown_kernel";

  // The descriptor is in VRAM, which the CPU may be unable to reach, but the loader keeps a copy.
  const void* copy = nullptr;
  if (hsa_.loader.hsa_ven_amd_loader_query_host_address(address, &copy) == HSA_STATUS_SUCCESS) {
    read_resources(*static_cast<const KernelDescriptor*>(copy), gpu_.target, kernel);
  }
  recorder_.add(kernel);

  const auto [place, is_new] = symbols_.try_emplace(kernel.symbol);
  if (is_new) place->second = {kernel.symbol, matcher_.accepts_kernel(kernel.symbol)};
  return {kernel.id, &place->second, executable};
}

std::string KernelTable::symbol_name(hsa_executable_t executable, uint64_t kernel_object) const {
  struct Search {
    decltype(hsa_executable_symbol_get_info)* get_info;
    uint64_t kernel_object;
    std::string name;
  } search{hsa_.core.hsa_executable_symbol_get_info_fn, kernel_object};
  const auto visit = [](hsa_executable_t, hsa_executable_symbol_t symbol, void* data) {
    auto& state = *static_cast<Search*>(data);
    hsa_symbol_kind_t kind{};
    uint64_t object = 0;
    state.get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &kind);
    if (kind == HSA_SYMBOL_KIND_KERNEL)
      state.get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &object);
    if (object != state.kernel_object) return HSA_STATUS_SUCCESS;

    uint32_t length = 0;
    state.get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, &length);
    state.name.resize(length);
    state.get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, state.name.data());
    return HSA_STATUS_INFO_BREAK;
  };
  hsa_.core.hsa_executable_iterate_symbols_fn(executable, visit, &search);
  return std::move(search.name);
}

}  // namespace aqlprof::tool
