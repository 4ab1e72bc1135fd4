#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/writers/output.h"

namespace aqlprof::writers {
namespace {

struct Format {
  std::string_view name;
  bool Outputs::*wanted;
};

// `pftrace` gave the JSON timeline before it gave Perfetto's own format, so it gives both.
constexpr Format kFormats[] = {
    {"csv", &Outputs::csv},           {"json", &Outputs::json},         {"rocpd", &Outputs::rocpd},
    {"timeline", &Outputs::timeline}, {"chrome", &Outputs::timeline},   {"pftrace", &Outputs::timeline},
    {"pftrace", &Outputs::pftrace},   {"perfetto", &Outputs::timeline}, {"perfetto", &Outputs::pftrace},
    {"html", &Outputs::html},         {"otf2", &Outputs::csv},
};

}  // namespace

bool is_format(std::string_view name) {
  const std::string wanted = lower_case(name);
  return std::ranges::any_of(kFormats, [&](const Format& format) { return format.name == wanted; });
}

std::string add_format(std::string_view name, Outputs& outputs) {
  if (!is_format(name)) {
    throw std::invalid_argument(
        fmt::format("the format {} is not supported; choose from {}", in_quotes(name), kFormatNames));
  }
  const std::string wanted = lower_case(name);
  for (const Format& format : kFormats) {
    if (format.name == wanted) outputs.*format.wanted = true;
  }
  if (wanted != "otf2") return {};
  return fmt::format("the format {} is not supported; csv is written in its place", in_quotes(name));
}

}  // namespace aqlprof::writers
