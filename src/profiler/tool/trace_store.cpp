#include "profiler/tool/trace_store.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace aqlprof::tool {

TraceStore::TraceStore(Recorder& recorder, std::filesystem::path prefix)
    : recorder_(recorder), prefix_(std::move(prefix)) {}

void TraceStore::add_code_object(uint64_t executable, records::CodeObject object, std::string_view target,
                                 std::string_view elf) {
  object.path = save(fmt::format("_{}_code_object_id_{}.out", target, object.id), elf);
  if (!object.path.empty()) recorder_.add(object);
  const std::lock_guard lock(mutex_);
  loaded_.emplace(executable, std::move(object));
}

void TraceStore::forget_executable(uint64_t executable) {
  const std::lock_guard lock(mutex_);
  loaded_.erase(executable);
}

void TraceStore::forget_all() {
  const std::lock_guard lock(mutex_);
  loaded_.clear();
}

std::vector<records::CodeObject> TraceStore::loaded_on(uint32_t node) const {
  const std::lock_guard lock(mutex_);
  std::vector<records::CodeObject> objects;
  for (const auto& entry : loaded_) {
    if (entry.second.node == node) objects.push_back(entry.second);
  }
  return objects;
}

void TraceStore::add_trace(uint32_t node, uint64_t dispatch, uint32_t engine, std::string_view data) {
  const std::string path = save(fmt::format("_{}_shader_engine_{}_{}.att", node, engine, dispatch), data);
  if (!path.empty()) recorder_.add(records::TraceFile{dispatch, node, engine, path});
}

std::string TraceStore::save(const std::string& suffix, std::string_view data) {
  std::call_once(claimed_, &TraceStore::claim_prefix, this);
  const std::filesystem::path path = prefix_.native() + suffix;
  std::ofstream file(path, std::ios::binary);
  file << data;
  file.close();
  if (file) return path.lexically_relative(recorder_.path().parent_path());

  recorder_.fail(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  unlink(path.c_str());
  return {};
}

// Ids count from 1 in every process, so only one process of a pass can have the plain name.
void TraceStore::claim_prefix() {
  const std::filesystem::path folder = recorder_.path().parent_path();
  std::error_code error;
  if (std::filesystem::create_directory(folder / "traced", error)) return;
  prefix_ += "_" + recorder_.path().stem().string();
}

}  // namespace aqlprof::tool
