#include "profiler/records/kernel_name.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>

namespace aqlprof::records {
namespace {

std::string demangled(const std::string& name) {
  // Without the prefix, a C function called `f` would be taken for the type `float`.
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? text.get() : name;
}

// The last word outside all brackets.
std::string truncated(const std::string& name) {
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

}  // namespace

std::string displayed_name(const std::string& symbol, NameForm form) {
  if (form == NameForm::kMangled) return symbol;
  constexpr std::string_view kSuffix = ".kd";
  const std::string name =
      demangled(symbol.ends_with(kSuffix) ? symbol.substr(0, symbol.size() - kSuffix.size()) : symbol);
  return form == NameForm::kTruncated ? truncated(name) : name;
}

}  // namespace aqlprof::records
