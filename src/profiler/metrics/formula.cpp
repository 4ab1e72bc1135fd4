#include "profiler/metrics/formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <limits>
#include <stdexcept>
#include <utility>

#include "base/escape.h"
#include "base/parse.h"
#include "base/words.h"

namespace aqlprof::metrics {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

struct InfixOperator {
  std::string_view symbol;
  Operation operation;
  int binding;
};

// A symbol comes before any that starts it.
constexpr InfixOperator kInfixOperators[] = {
    {"||", Operation::kOr, 0},      {"&&", Operation::kAnd, 1},     {"==", Operation::kEqual, 2},
    {"!=", Operation::kUnequal, 2}, {"<=", Operation::kAtMost, 2},  {">=", Operation::kAtLeast, 2},
    {"<", Operation::kBelow, 2},    {">", Operation::kAbove, 2},    {"+", Operation::kAdd, 3},
    {"-", Operation::kSubtract, 3}, {"*", Operation::kMultiply, 4}, {"/", Operation::kDivide, 4}};

constexpr std::pair<std::string_view, Operation> kFunctions[] = {
    {"max", Operation::kGreater}, {"min", Operation::kLesser},  {"either", Operation::kEither},
    {"if", Operation::kIf},       {"floor", Operation::kFloor}, {"ceil", Operation::kCeiling}};

class FormulaParser {
 public:
  explicit FormulaParser(std::string_view text) : text_(text), rest_(text) {}

  Formula parse() {
    expression();
    if (take('?')) throw std::runtime_error("write a conditional as if(CONDITION,A,B)");
    if (!at_end()) expected("an operator");
    return std::move(terms_);
  }

 private:
  // Takes the operators that bind at least so tightly, from left to right.
  void expression(int binding = 0) {
    factor();
    while (const InfixOperator* infix = take_operator(binding)) {
      expression(infix->binding + 1);
      terms_.push_back({infix->operation});
    }
  }

  void factor() {
    if (depth_++ > kMaxNesting) {
      throw std::runtime_error(fmt::format("nesting is deeper than the limit of {} levels", kMaxNesting));
    }
    if (take('(')) {
      expression();
      require(')');
    } else if (take('-')) {
      terms_.push_back({Operation::kConstant, 0});
      factor();
      terms_.push_back({Operation::kSubtract});
    } else if (!at_end() && (is_digit(rest_[0]) || rest_[0] == '.')) {
      number();
    } else {
      name_or_call();
    }
    --depth_;
  }

  void number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) expected("a number that a double can hold");
    rest_.remove_prefix(end - rest_.data());
    terms_.push_back({Operation::kConstant, value});
  }

  void name_or_call() {
    const std::string_view name = take_name("a number, a name or (");
    if (!take('(')) {
      terms_.push_back({Operation::kCounter, 0, reference(name)});
      return;
    }
    const std::string function = lower_case(name);
    const auto* plain = std::find_if(std::begin(kFunctions), std::end(kFunctions),
                                     [&](const auto& entry) { return entry.first == function; });
    if (plain != std::end(kFunctions)) {
      arguments(plain->second);
    } else if (function == "reduce") {
      reduce();
    } else if (function == "select") {
      select();
    } else if (function == "accumulate") {
      accumulate();
    } else {
      throw std::runtime_error(fmt::format(
          "unknown function {}: there are reduce, select, accumulate, max, min, if, either, floor and ceil",
          in_quotes(name)));
    }
    require(')');
  }

  // A function of two takes any number more.
  void arguments(Operation operation) {
    for (size_t i = 0; i < operand_count(operation); ++i) {
      if (i > 0) require(',');
      expression();
    }
    terms_.push_back({operation});
    while (operand_count(operation) == 2 && take(',')) {
      expression();
      terms_.push_back({operation});
    }
  }

  Reference reference(std::string_view name) {
    Reference result{std::string(name)};
    if (take('[')) {
      result.instance = take_index();
      require(']');
    }
    if (take(':')) result.event = take_index();
    return result;
  }

  void reduce() {
    expression();
    require(',');
    Term term{take_keyword<Operation>({{"sum", Operation::kSum},
                                       {"avr", Operation::kAverage},
                                       {"min", Operation::kMinimum},
                                       {"max", Operation::kMaximum}})};
    if (take(',')) list([&] { term.picks.push_back({dimension(), {}}); });
    terms_.push_back(std::move(term));
  }

  void select() {
    expression();
    require(',');
    Term term{Operation::kSelect};
    list([&] {
      Pick pick{dimension(), {}};
      require('=');
      list([&] {
        const auto first = static_cast<int32_t>(take_index());
        pick.ranges.push_back({first, take(':') ? static_cast<int32_t>(take_index()) : first});
      });
      term.picks.push_back(std::move(pick));
    });
    terms_.push_back(std::move(term));
  }

  void accumulate() {
    Reference source = reference(take_name("a counter's name"));
    require(',');
    source.accumulation = take_keyword<Accumulation>({{"NONE", Accumulation::kNone},
                                                      {"LOW_RES", Accumulation::kLowRes},
                                                      {"HIGH_RES", Accumulation::kHighRes}});
    terms_.push_back({Operation::kCounter, 0, std::move(source)});
  }

  Dimension dimension() {
    return take_keyword<Dimension>({{"DIMENSION_XCC", kXcc},
                                    {"DIMENSION_AID", kAid},
                                    {"DIMENSION_SHADER_ENGINE", kShaderEngine},
                                    {"DIMENSION_SHADER_ARRAY", kShaderArray},
                                    {"DIMENSION_WGP", kWgp},
                                    {"DIMENSION_INSTANCE", kInstance},
                                    {"DIMENSION_AGENT", kAgent}});
  }

  template <class Item>
  void list(Item item) {
    require('[');
    do {
      item();
    } while (take(','));
    require(']');
  }

  // Passes over white space and // comments first.
  bool at_end() {
    for (;;) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
      if (!rest_.starts_with("//")) return rest_.empty();
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    }
  }

  bool take(char symbol) {
    if (at_end() || rest_[0] != symbol) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void require(char symbol) {
    if (!take(symbol)) expected(fmt::format("\"{}\"", symbol));
  }

  const InfixOperator* take_operator(int binding) {
    if (at_end()) return nullptr;
    for (const InfixOperator& infix : kInfixOperators) {
      if (infix.binding < binding || !rest_.starts_with(infix.symbol)) continue;
      rest_.remove_prefix(infix.symbol.size());
      return &infix;
    }
    return nullptr;
  }

  std::string_view next_word() {
    if (at_end()) return {};
    return rest_.substr(0, std::find_if_not(rest_.begin(), rest_.end(), is_word_character) - rest_.begin());
  }

  std::string_view take_name(std::string_view what) {
    const std::string_view word = next_word();
    if (word.size() > kMaxNameBytes) expected(fmt::format("a name of at most {} characters", kMaxNameBytes));
    if (!is_name(word)) expected(what);
    rest_.remove_prefix(word.size());
    return word;
  }

  uint32_t take_index() {
    const std::string_view word = next_word();
    const auto index = parse_index(word);
    if (!index) expected("a whole number");
    rest_.remove_prefix(word.size());
    return *index;
  }

  template <class Value>
  Value take_keyword(std::initializer_list<std::pair<std::string_view, Value>> choices) {
    const std::string word = upper_case(next_word());
    std::vector<std::string_view> names;
    for (const auto& [name, value] : choices) {
      if (upper_case(name) == word) {
        rest_.remove_prefix(word.size());
        return value;
      }
      names.push_back(name);
    }
    expected(fmt::format("one of {}", fmt::join(names, ", ")));
  }

  [[noreturn]] void expected(std::string_view what) {
    if (at_end()) throw std::runtime_error(fmt::format("expected {}, but the formula ends", what));
    throw std::runtime_error(fmt::format("expected {} at character {}, but found {}", what,
                                         text_.size() - rest_.size() + 1, in_quotes(rest_)));
  }

  std::string_view text_;
  std::string_view rest_;
  size_t depth_ = 0;
  Formula terms_;
};

}  // namespace

Formula parse_formula(std::string_view text) {
  if (text.size() > kMaxFormulaBytes) {
    throw std::runtime_error(
        fmt::format("the formula is longer than the limit of {} bytes", kMaxFormulaBytes));
  }
  return FormulaParser(text).parse();
}

bool is_name(std::string_view text) {
  return !text.empty() && text.size() <= kMaxNameBytes && !is_digit(text[0]) &&
         std::all_of(text.begin(), text.end(), is_word_character);
}

bool is_definable(std::string_view text) {
  const size_t open = text.find('[');
  if (open == std::string_view::npos) return is_name(text);
  const auto index = parse_index(text.substr(open + 1, text.size() - open - 2));
  return index && is_name(text.substr(0, open)) && text.substr(open) == fmt::format("[{}]", *index);
}

std::optional<Accumulation> accumulation_named(std::string_view name) {
  const std::string capitals = upper_case(name);
  if (capitals == "SQ_ACCUM_PREV") return Accumulation::kLowRes;
  if (capitals == "SQ_ACCUM_PREV_HIRES") return Accumulation::kHighRes;
  return std::nullopt;
}

std::optional<uint32_t> parse_index(std::string_view text) { return whole_number(text, INT32_MAX); }

}  // namespace aqlprof::metrics
