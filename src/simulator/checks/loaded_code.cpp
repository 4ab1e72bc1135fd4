#include "simulator/checks/loaded_code.h"

#include <iterator>
#include <utility>

namespace aqlprof::sim::checks {

void LoadedCode::add(Object object) {
  // What is in its place went when the runtime last shut down.
  objects_.erase(objects_.lower_bound(object.address), objects_.lower_bound(object.address + object.size));
  Object& place = objects_[object.address];
  place = std::move(object);
}

void LoadedCode::remove(uint64_t executable) {
  std::erase_if(objects_, [&](const auto& entry) { return entry.second.executable == executable; });
}

const LoadedCode::Object* LoadedCode::holding(uint64_t address) const {
  const auto after = objects_.upper_bound(address);
  if (after == objects_.begin()) return nullptr;
  const Object& object = std::prev(after)->second;
  return address - object.address < object.size ? &object : nullptr;
}

}  // namespace aqlprof::sim::checks
