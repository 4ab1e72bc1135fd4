#include "profiler/tool/kernel_table.h"

#include <utility>

#include "profiler/records/name_query.h"
#include "profiler/tool/kernel_resources.h"

namespace aqlprof::tool {

KernelTable::KernelTable(const Runtime& hsa, hsa_agent_t agent, Recorder& recorder, const records::Job& job,
                         records::GpuSeen gpu, LaunchCounts& counts)
    : hsa_(hsa), agent_(agent), recorder_(recorder), job_(job), gpu_(std::move(gpu)), counts_(counts) {}

void KernelTable::learn(hsa_executable_t executable) {
  const auto visit = [](hsa_executable_t owner, hsa_agent_t, hsa_executable_symbol_t symbol, void* self) {
    static_cast<KernelTable*>(self)->add(owner, symbol);
    return HSA_STATUS_SUCCESS;
  };
  hsa_.core.hsa_executable_iterate_agent_symbols_fn(executable, agent_, visit, this);
}

void KernelTable::add(hsa_executable_t executable, hsa_executable_symbol_t symbol) {
  const auto get_info = hsa_.core.hsa_executable_symbol_get_info_fn;
  hsa_symbol_kind_t kind{};
  get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &kind);
  if (kind != HSA_SYMBOL_KIND_KERNEL) return;
  uint64_t kernel_object = 0;
  uint32_t length = 0;
  get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel_object);
  get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, &length);
  std::string name(length, '\0');
  get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, name.data());
  loaded_[kernel_object] = {recorder_.new_kernel_id(), std::move(name), executable.handle};
  executables_[executable.handle].kernel_objects.push_back(kernel_object);
}

const KernelTable::Entry& KernelTable::find(uint64_t kernel_object) {
  const auto known = loaded_.find(kernel_object);
  Entry& entry = known != loaded_.end() ? known->second : find_stranger(kernel_object);
  if (entry.count == nullptr) {
    apply_filter(executables_[entry.executable]);
    record(kernel_object, entry);
  }
  return entry;
}

const KernelTable::Entry& KernelTable::renamed(uint64_t kernel_object, const std::string& name) {
  const Entry& real = find(kernel_object);
  Entry& entry = renamed_[{real.id, name}];
  if (entry.id == 0) {
    entry = {recorder_.new_kernel_id(), name};
    record(kernel_object, entry, real.symbol);
  }
  return entry;
}

// A kernel whose loading we did not see.
KernelTable::Entry& KernelTable::find_stranger(uint64_t kernel_object) {
  hsa_executable_t executable{};
  const hsa_status_t status = hsa_.loader.hsa_ven_amd_loader_query_executable(
      reinterpret_cast<const void*>(kernel_object), &executable);
  if (status == HSA_STATUS_SUCCESS && !executables_.contains(executable.handle)) learn(executable);
  Entry& entry = loaded_[kernel_object];
  if (entry.id == 0) {
    entry = {recorder_.new_kernel_id(), "unknown_kernel", executable.handle};
    Executable& owner = executables_[executable.handle];
    owner.kernel_objects.push_back(kernel_object);
    owner.filtered = false;
  }
  return entry;
}

// For all its kernels at once, since a question costs more than many answers.
void KernelTable::apply_filter(Executable& executable) {
  if (std::exchange(executable.filtered, true) || !job_.filter.tests_names()) return;
  std::vector<std::string> symbols;
  for (const uint64_t object : executable.kernel_objects) symbols.push_back(loaded_[object].symbol);
  std::vector<records::NameAnswer> answers(symbols.size());
  try {
    answers = records::ask_names(job_.name_server, symbols);
  } catch (const std::runtime_error& error) {
    if (!std::exchange(filter_failed_, true)) {
      recorder_.fail(std::string(error.what()) + "; so the filter selects none of the kernels in question");
    }
  }
  for (size_t i = 0; i < answers.size(); ++i)
    loaded_[executable.kernel_objects[i]].accepted = answers[i].accepted;
}

void KernelTable::record(uint64_t kernel_object, Entry& entry, const std::string& real_symbol) {
  entry.count = &*counts_.try_emplace(entry.symbol).first;
  records::Kernel kernel{.id = entry.id, .node = gpu_.node, .symbol = entry.symbol, .renamed = real_symbol};
  // The descriptor is in VRAM, which the CPU may be unable to reach, but the loader keeps a copy.
  const void* copy = nullptr;
  if (hsa_.loader.hsa_ven_amd_loader_query_host_address(reinterpret_cast<const void*>(kernel_object),
                                                        &copy) == HSA_STATUS_SUCCESS) {
    read_resources(*static_cast<const isa::Descriptor*>(copy), gpu_.target, kernel);
  }
  recorder_.add(kernel);
}

void KernelTable::forget(hsa_executable_t executable) {
  if (const auto gone = executables_.extract(executable.handle)) {
    for (const uint64_t object : gone.mapped().kernel_objects) loaded_.erase(object);
  }
}

}  // namespace aqlprof::tool
