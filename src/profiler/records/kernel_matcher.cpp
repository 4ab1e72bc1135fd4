#include <fmt/core.h>
#include <re2/re2.h>

#include <optional>
#include <regex>
#include <stdexcept>

#include "base/escape.h"
#include "profiler/records/kernel_filter.h"

namespace aqlprof::records {
namespace {

constexpr size_t kMaxExpressionLength = 4096;

// The default matcher recurses for each character, and template kernels' names would overrun the stack. This
// one does not, at the price of back-references.
constexpr auto kSyntax = std::regex::ECMAScript | std::regex::nosubs | std::regex_constants::__polynomial;

// The syntax is rocprofv3's, which is that of std::regex.
void check_syntax(const std::string& expression) {
  if (expression.size() > kMaxExpressionLength) {
    throw std::invalid_argument(fmt::format("a kernel expression has {} characters, and the limit is {}",
                                            expression.size(), kMaxExpressionLength));
  }
  const auto refusal = [&](const char* cause) {
    return std::invalid_argument(
        fmt::format("cannot use the regular expression '{}': {}", terminal_text(expression), cause));
  };
  // std::regex lets such a number wrap round.
  if (RE2::PartialMatch(expression, RE2(R"((\\|\{(\d*,)?)\d{10})", RE2::Latin1))) {
    throw refusal("a number in it has more than 9 digits");
  }
  try {
    const std::regex compiled(expression, kSyntax);
  } catch (const std::regex_error& error) {
    const bool back_reference = error.code() == std::regex_constants::error_complexity;
    throw refusal(back_reference ? "back-references are not supported" : error.what());
  }
}

// GCC's demangler, which rocprofv3 uses, closes nested templates with "> >", and ours with ">>".
std::string with_closing_brackets(std::string text, std::string_view spelling) {
  for (size_t at = 0; (at = text.find("> >", at)) != std::string::npos;) text.replace(at, 3, spelling);
  return text;
}

}  // namespace

class Expression {
 public:
  explicit Expression(const std::string& given) {
    check_syntax(given);
    const std::string text = with_closing_brackets(given, "> ?>");
    RE2::Options options(RE2::Latin1);
    options.set_log_errors(false);
    options.set_never_capture(true);
    // RE2 lacks lookahead, and gives these escapes and classes a meaning of its own.
    const bool differs = RE2::PartialMatch(text, RE2(R"(\\[aACpPQz0]|\[\^?\])", options));
    if (!differs && fast_.emplace(text, options).ok()) return;
    // One walk over the name, where a search would start a new one at each character.
    general_.emplace("[^]*(?:" + text + ")", kSyntax);
  }

  bool is_found_in(const std::string& name) const {
    return general_ ? std::regex_search(name, *general_, std::regex_constants::match_continuous)
                    : RE2::PartialMatch(name, *fast_);
  }

 private:
  std::optional<RE2> fast_;
  std::optional<std::regex> general_;
};

struct KernelMatcher::Expressions {
  Expression include;
  Expression exclude;
};

KernelMatcher::KernelMatcher(KernelFilter filter)
    : filter_(std::move(filter)),
      expressions_(new Expressions{Expression(filter_.include), Expression(filter_.exclude)}) {}

KernelMatcher::~KernelMatcher() = default;

bool KernelMatcher::accepts_name(const std::string& name) const {
  if (!expressions_->include.is_found_in(name)) return false;
  if (!filter_.exclude.empty() && expressions_->exclude.is_found_in(name)) return false;
  return filter_.substrings.empty() || std::ranges::any_of(filter_.substrings, [&](const std::string& part) {
           return name.find(part) != std::string::npos ||
                  name.find(with_closing_brackets(part, ">>")) != std::string::npos;
         });
}

}  // namespace aqlprof::records
