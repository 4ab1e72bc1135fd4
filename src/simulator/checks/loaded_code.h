// The code objects that the runtime has loaded, which give names and source lines to addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "base/address_ranges.h"

namespace aqlprof::sim::checks {

class LoadedCode {
 public:
  struct Object {
    uint64_t executable = 0;  // the runtime's handle
    uint64_t address = 0;
    uint64_t size = 0;
    uint64_t shift = 0;  // from an address in the file to that in memory
    // A copy, since the program may free its own. It is not parsed unless a report needs it.
    std::vector<std::byte> image;
  };

  void add(Object object) {
    // What is in its place went when the runtime last shut down.
    objects_.erase(objects_.lower_bound(object.address), objects_.lower_bound(object.address + object.size));
    objects_.emplace(object.address, std::move(object));
  }
  void remove(uint64_t executable) {
    std::erase_if(objects_, [&](const auto& entry) { return entry.second.executable == executable; });
  }
  // Null if there is none.
  const Object* holding(uint64_t address) const { return range_holding(objects_, address); }

 private:
  std::map<uint64_t, Object> objects_;
};

}  // namespace aqlprof::sim::checks
