// A library that the program has loaded. We link neither ROCR nor HIP: Python's wheels bring their own, and a
// second copy would know nothing of the program's queues.
#pragma once

#include <dlfcn.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace aqlprof::sampling {

class LoadedLibrary {
 public:
  // The first whose file's name starts so.
  explicit LoadedLibrary(std::string_view stem);

  explicit operator bool() const { return handle_ != nullptr; }
  const std::string& path() const { return path_; }

  template <typename Function>
  void bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(dlsym(handle_.get(), name));
    if (function == nullptr) throw std::runtime_error(path_ + " lacks the function " + name);
  }

 private:
  std::string path_;
  std::shared_ptr<void> handle_;
};

}  // namespace aqlprof::sampling
