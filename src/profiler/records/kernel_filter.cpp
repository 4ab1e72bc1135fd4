#include "profiler/records/kernel_filter.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <regex>
#include <stdexcept>

#include "base/escape.h"

namespace aqlprof::records {
namespace {

constexpr size_t kMaxExpressionLength = 4096;

std::optional<std::regex> compile(const std::string& expression) {
  if (expression.empty()) return std::nullopt;
  if (expression.size() > kMaxExpressionLength) {
    throw std::invalid_argument(fmt::format("a kernel expression has {} characters, and the limit is {}",
                                            expression.size(), kMaxExpressionLength));
  }
  // std::regex lets such a number wrap round.
  if (std::regex_search(expression, std::regex(R"((\\|\{(\d*,)?)\d{10})"))) {
    throw std::invalid_argument(
        fmt::format("cannot use the regular expression '{}': a number in it has more than 9 digits",
                    terminal_text(expression)));
  }
  try {
    // The default matcher recurses for each character, and template kernels' names would overrun the
    // application's stack. This one does not, at the price of back-references.
    return std::regex(expression, std::regex::ECMAScript | std::regex_constants::__polynomial);
  } catch (const std::regex_error& error) {
    const bool back_reference = error.code() == std::regex_constants::error_complexity;
    throw std::invalid_argument(
        fmt::format("cannot use the regular expression '{}': {}", terminal_text(expression),
                    back_reference ? "back-references are not supported" : error.what()));
  }
}

}  // namespace

struct KernelMatcher::Expressions {
  std::optional<std::regex> include;
  std::optional<std::regex> exclude;
};

KernelMatcher::KernelMatcher(KernelFilter filter)
    : filter_(std::move(filter)),
      expressions_(new Expressions{compile(filter_.include), compile(filter_.exclude)}) {}

KernelMatcher::~KernelMatcher() = default;

bool KernelMatcher::accepts_kernel(const std::string& symbol) const {
  const std::string name = displayed_name(symbol, filter_.name_form);
  if (expressions_->include && !std::regex_search(name, *expressions_->include)) return false;
  if (expressions_->exclude && std::regex_search(name, *expressions_->exclude)) return false;
  return filter_.substrings.empty() || std::ranges::any_of(filter_.substrings, [&](const std::string& part) {
           return name.find(part) != std::string::npos;
         });
}

bool KernelMatcher::accepts_launch(uint64_t launch, uint64_t dispatch_id) const {
  if (!filter_.dispatches.contains(dispatch_id)) return false;
  return filter_.launches.empty() ||
         std::ranges::any_of(filter_.launches, [&](const Range& range) { return range.contains(launch); });
}

}  // namespace aqlprof::records
