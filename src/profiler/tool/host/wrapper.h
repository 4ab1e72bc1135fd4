// Wrappers that log a call, generated from a list of names with no word of the functions' types.
//
// That works since the functions take and return only integers, pointers and small structures of them, which
// go in general registers or in words on the stack. A wrapper passes on more words than any of them takes.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "profiler/tool/hooks.h"

namespace aqlprof::tool {

// Logs a call for as long as it lives.
class LoggedCall {
 public:
  LoggedCall(records::Domain domain, std::string_view name) : context_(current_context()) {
    if (context_ != nullptr) context_->calls.enter(domain, name);
  }
  ~LoggedCall() {
    if (context_ != nullptr && context_ == opened_context.load(std::memory_order_relaxed))
      context_->calls.leave();
  }
  LoggedCall(const LoggedCall&) = delete;
  LoggedCall& operator=(const LoggedCall&) = delete;

 private:
  Context* context_;
};

// `List` has kDomain, kNames, kWords and `static void* next(size_t)`, which gives the function to call.
template <typename List, typename Words = std::make_index_sequence<List::kWords>>
class Wrappers;

template <typename List, size_t... kWord>
class Wrappers<List, std::index_sequence<kWord...>> {
 public:
  static void* at(size_t index) { return all(std::make_index_sequence<List::kNames.size()>())[index]; }

 private:
  template <size_t>
  using Word = uintptr_t;

  [[gnu::noinline]]
#ifdef __clang__
  [[clang::no_sanitize("function")]]
#endif
  static uintptr_t
  log_and_call(size_t index, const std::array<uintptr_t, List::kWords>& words) {
    const auto next = reinterpret_cast<uintptr_t (*)(Word<kWord>...)>(List::next(index));
    const LoggedCall call(List::kDomain, List::kNames[index]);
    return next != nullptr ? next(words[kWord]...) : 0;
  }

  template <size_t kIndex>
  [[gnu::no_sanitize_address]] static uintptr_t wrapper(Word<kWord>... words) {
    return log_and_call(kIndex, {words...});
  }

  template <size_t... kIndex>
  static auto all(std::index_sequence<kIndex...> /*indices*/) {
    return std::array{reinterpret_cast<void*>(&wrapper<kIndex>)...};
  }
};

}  // namespace aqlprof::tool
