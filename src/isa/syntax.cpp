#include "isa/syntax.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>
#include <utility>

#include "base/parse.h"

namespace aqlprof::isa {
namespace {

[[noreturn]] void refuse_syntax(std::string_view text) {
  throw std::invalid_argument("cannot make sense of `" + std::string(text) + '`');
}

bool strip(std::string_view& text, std::string_view before, std::string_view after = "") {
  if (text.size() < before.size() + after.size() || !text.starts_with(before) || !text.ends_with(after)) {
    return false;
  }
  text = text.substr(before.size(), text.size() - before.size() - after.size());
  return true;
}

std::optional<int64_t> integer_in(std::string_view text) {
  const bool negative = strip(text, "-");
  const std::optional<uint64_t> size = whole_number(text);
  if (!size) return std::nullopt;
  return static_cast<int64_t>(negative ? 0 - *size : *size);
}

// Takes "7" or "[4:7]".
bool take_range(std::string_view text, uint16_t base, uint16_t registers, Operand& operand) {
  const size_t colon = strip(text, "[", "]") ? text.find(':') : std::string_view::npos;
  const auto first = whole_number(text.substr(0, colon), registers - 1);
  const auto last = whole_number(text.substr(colon + 1), registers - 1);
  if (!first || !last || *last < *first) return false;
  operand.first = base + *first;
  operand.count = *last - *first + 1;
  return true;
}

bool take_registers(std::string_view text, Operand& operand) {
  using Named = std::pair<std::string_view, uint16_t>;
  for (const auto& [name, first] : {Named{"vcc", kVcc},
                                    {"exec", kExec},
                                    {"flat_scratch", kFlatScratch},
                                    {"xnack_mask", kFlatScratch + 2},
                                    {"m0", kM0}}) {
    if (!strip(text, name)) continue;
    operand.first = first + (text == "_hi" ? 1 : 0);
    operand.count = text.empty() && first != kM0 ? 2 : 1;
    return text.empty() || text == "_lo" || text == "_hi";
  }
  if (strip(text, "", ".l")) operand.half = Operand::Half::kLow;
  if (strip(text, "", ".h")) operand.half = Operand::Half::kHigh;
  if (strip(text, "ttmp")) return take_range(text, kFirstTtmp, kM0 - kFirstTtmp, operand);
  if (strip(text, "s")) return take_range(text, 0, kVcc, operand);
  if (strip(text, "v")) return take_range(text, kFirstVector, 256, operand);
  return strip(text, "a") && take_range(text, kFirstAccumulator, 256, operand);
}

std::optional<Operand> operand_in(std::string_view text) {
  using enum Operand::Kind;
  Operand operand;
  const bool is_number = text.size() > 1 && text[1] >= '0' && text[1] <= '9';
  operand.negated = strip(text, "neg(", ")") || (!is_number && strip(text, "-"));
  operand.absolute = strip(text, "|", "|");
  operand.sign_extended = strip(text, "sext(", ")");
  strip(text, "lit(", ")");
  const char* end = text.data() + text.size();
  if (const auto integer = integer_in(text)) {
    operand.kind = text.find('x') == std::string_view::npos ? kInteger : kLiteral;
    operand.integer = *integer;
  } else if (take_registers(text, operand)) {
    operand.kind = kRegisters;
  } else if (text == "off" || text == "null" || text.starts_with("src_")) {
    operand.name = text;
  } else if (!text.empty() && std::from_chars(text.data(), end, operand.real).ptr == end) {
    operand.kind = kReal;
  } else {
    return std::nullopt;
  }
  return operand;
}

Modifier modifier_in(std::string_view text) {
  const size_t mark = std::min(text.find_first_of(":("), text.size());
  std::string_view value = text.substr(mark);
  strip(value, ":[", "]") || strip(value, ":") || strip(value, "(", ")");
  return {std::string(text.substr(0, mark)), std::string(value)};
}

// Blanks and commas separate words, except inside brackets.
std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at <= text.size(); ++at) {
    const char letter = at < text.size() ? text[at] : ' ';
    depth += (letter == '(' || letter == '[') - (letter == ')' || letter == ']');
    if (depth > 0 || (letter != ' ' && letter != ',' && letter != '\t')) continue;
    if (at > start) words.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  return words;
}

Syntax syntax_of(std::string_view text) {
  const std::vector<std::string_view> words = words_of(text);
  // LLVM remarks on an operand that the instruction cannot take.
  if (words.empty() || text.find("/*") != std::string_view::npos) refuse_syntax(text);
  std::string_view mnemonic = words[0];
  for (const char* suffix : {"_dpp", "_sdwa", "_e32", "_e64"}) strip(mnemonic, "", suffix);
  Syntax syntax{std::string(mnemonic)};
  for (size_t i = 1; i < words.size(); ++i) {
    if (std::optional<Operand> operand = operand_in(words[i])) {
      syntax.operands.push_back(std::move(*operand));
    } else if (words[i] != "|") {
      syntax.modifiers.push_back(modifier_in(words[i]));
    }
  }
  return syntax;
}

}  // namespace

const Modifier* Syntax::find(std::string_view modifier) const {
  const auto found = std::ranges::find(modifiers, modifier, &Modifier::name);
  return found != modifiers.end() ? &*found : nullptr;
}

std::optional<int64_t> Syntax::number(std::string_view modifier) const {
  const std::vector<int64_t> all = numbers(modifier);
  return all.empty() ? std::nullopt : std::optional(all[0]);
}

std::vector<int64_t> Syntax::numbers(std::string_view modifier) const {
  std::vector<int64_t> all;
  const Modifier* found = find(modifier);
  if (found == nullptr) return all;
  for (const std::string_view word : words_of(found->value)) {
    const std::optional<int64_t> integer = integer_in(word);
    if (!integer) refuse_syntax(found->name + ':' + found->value);
    all.push_back(*integer);
  }
  return all;
}

std::vector<Syntax> parse_instruction(std::string_view text) {
  const size_t join = text.find(" :: ");
  if (join == std::string_view::npos) return {syntax_of(text)};
  return {syntax_of(text.substr(0, join)), syntax_of(text.substr(join + 4))};
}

}  // namespace aqlprof::isa
