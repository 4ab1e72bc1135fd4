#include "profiler/records/kernel_name.h"

#include <llvm/Demangle/Demangle.h>
#include <pthread.h>

#include <cstdlib>
#include <memory>

namespace aqlprof::records {
namespace {

// The last word outside all brackets.
std::string last_word(const std::string& name) {
  size_t end = name.size();
  for (int depth = 0; end > 0; --end) {
    const char c = name[end - 1];
    if (c == ')' || c == '>' || c == ']') {
      ++depth;
    } else if (c == '(' || c == '<' || c == '[') {
      --depth;
    } else if (depth == 0 && c != ' ') {
      break;
    }
  }
  if (end == 0) return name;
  const size_t start = name.find_last_of(" :", end - 1) + 1;
  return start < end ? name.substr(start, end - start) : name;
}

std::string readable_name(const std::string& name, NameForm form) {
  const bool truncate = form == NameForm::kTruncated;
  // Without the prefix, a C function called `f` would be taken for the type `float`.
  if (name.starts_with("_Z")) {
    // A suffix such as .intern.1f2e is no part of the function's own name.
    const std::string mangled = truncate ? name.substr(0, name.find('.')) : name;
    llvm::ItaniumPartialDemangler parsed;
    if (const bool failed = parsed.partialDemangle(mangled.c_str()); !failed) {
      const bool base_only = truncate && parsed.isFunction();
      const std::unique_ptr<char, decltype(&std::free)> text(
          base_only ? parsed.getFunctionBaseName(nullptr, nullptr) : parsed.finishDemangle(nullptr, nullptr),
          &std::free);
      return truncate && !base_only ? last_word(text.get()) : text.get();
    }
  }
  return truncate ? last_word(name) : name;
}

// Does nothing if there is no memory for such a stack.
template <typename Work>
void run_with_stack(size_t bytes, Work work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  const auto start = [](void* argument) -> void* {
    (*static_cast<Work*>(argument))();
    return nullptr;
  };
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, start, &work) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace

std::string displayed_name(const std::string& symbol, NameForm form) {
  if (form == NameForm::kMangled) return symbol;
  constexpr std::string_view kSuffix = ".kd";
  std::string name = symbol.ends_with(kSuffix) ? symbol.substr(0, symbol.size() - kSuffix.size()) : symbol;

  // The demangler may recurse once for each character.
  constexpr size_t kStackPerCharacter = 512;
  constexpr size_t kStackAtHand = 1 << 20;
  const size_t stack = name.size() * kStackPerCharacter;
  if (stack <= kStackAtHand) return readable_name(name, form);
  run_with_stack(stack, [&] { name = readable_name(name, form); });
  return name;
}

}  // namespace aqlprof::records
