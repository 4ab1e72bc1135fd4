#include "simulator/machine/chip.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "base/parse.h"
#include "base/words.h"

namespace aqlprof::sim {
namespace {

using Json = nlohmann::ordered_json;

constexpr uint32_t kFormatVersion = 1;
constexpr size_t kLargestFile = size_t{64} * 1024;
constexpr std::string_view kBuiltInChips =
#include "embedded/chips.json.inc"
    ;
constexpr std::string_view kProducts =
#include "embedded/products.json.inc"
    ;

struct NumberField {
  const char* key;
  uint32_t Chip::*member;
  uint32_t least;
  uint32_t most;
};

constexpr NumberField kNumberFields[] = {
    {"gfx_target_version", &Chip::gfx_target_version, 10000, 999999},
    {"device_id", &Chip::device_id, 0, 0xffff},
    {"family_id", &Chip::family_id, 0, 255},
    {"xccs", &Chip::xccs, 1, 8},
    {"engines", &Chip::engines, 1, 8},
    {"arrays", &Chip::arrays, 1, 2},
    {"cus_per_array", &Chip::cus_per_array, 1, 16},
    {"partition", &Chip::partition, 0, 7},
    {"waves_per_simd", &Chip::waves_per_simd, 1, 20},
    {"lds_kib", &Chip::lds_kib, 1, 160},
    {"cp_queues", &Chip::cp_queues, 1, 64},
    {"clock_mhz", &Chip::clock_mhz, 100, 10000},
    {"vgpr_kib", &Chip::vgpr_kib, 16, 1024},
    {"l1_kib", &Chip::l1_kib, 1, 1024},
    {"l2_kib", &Chip::l2_kib, 16, 1 << 16},
    {"l2_channels", &Chip::l2_channels, 1, 32},
    {"memory_gb_per_s", &Chip::memory_gb_per_s, 1, 100'000},
    {"vram_mib", &Chip::vram_mib, 64, 1 << 20},
    {"dispatch_us", &Chip::dispatch_us, 0, 600'000'000},
};

constexpr std::pair<const char*, bool Chip::*> kTruthFields[] = {
    {"large_bar", &Chip::large_bar}, {"perfmon_capable", &Chip::perfmon_capable}, {"ptl", &Chip::ptl}};

template <typename... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> format, Values&&... values) {
  throw std::runtime_error(fmt::format(format, std::forward<Values>(values)...));
}

// As a chip's file would spell it, so that invisible characters show.
std::string as_json(const std::string& text) {
  return Json(text).dump(-1, ' ', true, Json::error_handler_t::replace);
}

// JSON has no hexadecimal numbers, so any number may be a string, such as "0x3ff" or "2".
uint32_t number_of(const Json& value, std::string_view key, uint32_t least, uint32_t most) {
  uint64_t number = UINT64_MAX;
  if (value.is_number_unsigned()) {
    number = value.get<uint64_t>();
  } else if (value.is_number_float()) {
    const double real = value.get<double>();
    if (real >= 0 && real <= most && real == std::floor(real)) number = static_cast<uint64_t>(real);
  } else if (value.is_string()) {
    number = whole_number(trimmed(value.get<std::string>())).value_or(UINT64_MAX);
  }
  if (number < least || number > most) refuse("{} must be a whole number from {} to {}", key, least, most);
  return number;
}

std::vector<uint32_t> numbers_of(const Json& list, std::string_view key, uint32_t most) {
  if (!list.is_array()) refuse("{} must be a list of numbers", key);
  std::vector<uint32_t> numbers;
  for (const Json& value : list) numbers.push_back(number_of(value, fmt::format("each of {}", key), 0, most));
  return numbers;
}

std::string text_of(const Json& value, std::string_view key) {
  if (!value.is_string()) refuse("{} must be a string", key);
  return std::string(trimmed(value.get<std::string>()));
}

bool truth_of(const Json& value, std::string_view key) {
  const std::string text = value.is_string() ? lower_case(trimmed(value.get<std::string>())) : value.dump();
  if (text != "true" && text != "false") refuse("{} must be true or false", key);
  return text == "true";
}

// The driver writes gfx90a as 90010, and gfx1151 as 110501.
uint32_t version_of_target(const std::string& target) {
  uint32_t digits = 0;
  const char* end = target.data() + target.size();
  const bool is_hexadecimal =
      target.starts_with("gfx") && std::from_chars(&target[3], end, digits, 16).ptr == end;
  const uint32_t major = (digits >> 12) * 10 + (digits >> 8 & 0xf);
  if (!is_hexadecimal || major < 1 || major > 99) {
    refuse("target {} is not a name such as gfx90a", as_json(target));
  }
  return major * 10000 + (digits >> 4 & 0xf) * 100 + (digits & 0xf);
}

// Spreads the CUs evenly over the XCCs, then over their arrays. The highest CUs are the ones left out.
std::vector<uint32_t> masks_with(uint32_t active_cus, const Chip& chip) {
  const uint32_t unit = chip.rdna() ? 2 : 1;
  if (active_cus % unit != 0) refuse("active_cus must be even on {}, where two CUs make a WGP", chip.target);
  const uint32_t arrays = chip.engines * chip.arrays;
  std::vector<uint32_t> masks(size_t{chip.xccs} * arrays);
  for (uint32_t placed = 0; placed < active_cus / unit; ++placed) {
    uint32_t& mask = masks[placed % chip.xccs * arrays + placed / chip.xccs % arrays];
    mask = (mask + 1) * (1U << unit) - 1;
  }
  return masks;
}

void set_field(Chip& chip, const std::string& key, const Json& value) {
  for (const NumberField& field : kNumberFields) {
    if (key != field.key) continue;
    chip.*field.member = number_of(value, key, field.least, field.most);
    return;
  }
  for (const auto& [name, member] : kTruthFields) {
    if (key != name) continue;
    chip.*member = truth_of(value, key);
    return;
  }
  if (key == "name") {
    chip.name = text_of(value, key);
  } else if (key == "note") {
    chip.note = text_of(value, key);
  } else if (key == "power_level") {
    chip.power_level = lower_case(text_of(value, key));
  } else if (key == "gc_version") {
    chip.gc_version = numbers_of(value, key, 255);
  } else if (key == "cu_masks") {
    chip.cu_masks = numbers_of(value, key, 0xffff);
  } else if (key == "profiler_request") {
    chip.profiler_request = lower_case(text_of(value, key));
  } else if (key != "version" && key != "base" && key != "target" && key != "active_cus") {
    refuse("{} is not a field of a chip; `aqlprof sim --describe gfx90a` shows them", as_json(key));
  }
}

void check_chip(const Chip& chip) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  if (chip.name.empty() || chip.name.size() > 40 || !std::ranges::all_of(chip.name, plain)) {
    refuse("name must be 1 to 40 letters, digits, dots, hyphens or underscores");
  }
  const std::set<std::string> levels = {"auto", "low", "high", "manual", "profile_standard", "profile_peak"};
  if (!levels.contains(chip.power_level)) {
    refuse("power_level must be auto, low, high, manual, profile_standard or profile_peak");
  }
  if (!std::set<std::string>{"none", "amd", "amd-1.23", "mainline"}.contains(chip.profiler_request)) {
    refuse("profiler_request must be none, amd, amd-1.23 or mainline");
  }
  if (!chip.gc_version.empty() && chip.gc_version.size() != 3) {
    refuse("gc_version must be [major, minor, revision], or [] for a chip without IP discovery");
  }
  const uint32_t arrays = chip.xccs * chip.engines * chip.arrays;
  if (chip.cu_masks.size() != arrays) {
    refuse("cu_masks has {} masks, and the chip has {} arrays", chip.cu_masks.size(), arrays);
  }
  for (const uint32_t mask : chip.cu_masks) {
    if (mask >> chip.cus_per_array != 0) refuse("mask {:#x} is wider than {} CUs", mask, chip.cus_per_array);
    if (chip.rdna() && (mask & 0x5555) != (mask >> 1 & 0x5555)) refuse("mask {:#x} splits a WGP", mask);
  }
  if (chip.active_cus() == 0) refuse("the chip has no active CU");
}

// What "AMD Radeon RX 7900 XTX", "rx7900xtx" and "7900-XTX" have in common.
std::string essence(std::string_view name) {
  std::string text = lower_case(name);
  std::erase_if(text, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  for (const std::string_view word : {"amd", "radeon", "instinct", "ai", "pro", "rx"}) {
    if (text.starts_with(word)) text.erase(0, word.size());
  }
  return text;
}

const Chip* chip_named(const std::string& name, const std::vector<Chip>& chips) {
  const auto found =
      std::ranges::find(chips, essence(name), [](const Chip& chip) { return essence(chip.name); });
  return found != chips.end() ? &*found : nullptr;
}

Chip starting_point(const Json& fields, const std::vector<Chip>& bases) {
  Chip chip;
  if (fields.contains("base")) {
    const std::string name = text_of(fields["base"], "base");
    const Chip* base = chip_named(name, bases);
    if (base == nullptr) refuse("base {} is not a built-in chip; see `aqlprof sim --list`", as_json(name));
    chip = *base;
    chip.name += "-custom";
    chip.note.clear();
  } else {
    for (const char* key : {"target", "engines", "arrays", "cus_per_array"}) {
      if (!fields.contains(key)) refuse("a chip without a base needs {}", key);
    }
  }
  if (fields.contains("target")) {
    chip.target = lower_case(text_of(fields["target"], "target"));
    chip.gfx_target_version = version_of_target(chip.target);
    chip.name = chip.target + "-custom";
    if (const Chip* typical = chip_named(chip.target, bases)) {
      for (const auto member : std::initializer_list<uint32_t Chip::*>{
               &Chip::family_id, &Chip::lds_kib, &Chip::cp_queues, &Chip::clock_mhz, &Chip::vgpr_kib,
               &Chip::l1_kib, &Chip::l2_kib, &Chip::l2_channels, &Chip::memory_gb_per_s}) {
        chip.*member = typical->*member;
      }
    }
  }
  return chip;
}

Chip chip_from(const Json& fields, const std::vector<Chip>& bases) {
  if (!fields.is_object()) refuse(R"(a chip is one JSON object, such as {{"base": "gfx90a", "engines": 4}})");
  if (number_of(fields.value("version", Json(kFormatVersion)), "version", 0, UINT32_MAX) != kFormatVersion) {
    refuse("this aqlprof reads chips of version {} only", kFormatVersion);
  }
  Chip chip = starting_point(fields, bases);
  const auto shape = [&] { return std::array{chip.xccs, chip.engines, chip.arrays, chip.cus_per_array}; };
  const auto base_shape = shape();
  for (const auto& field : fields.items()) set_field(chip, field.key(), field.value());

  if (chip.rdna() && chip.cus_per_array % 2 != 0) refuse("cus_per_array must be even on {}", chip.target);
  const uint32_t all = chip.xccs * chip.engines * chip.arrays * chip.cus_per_array;
  if (fields.contains("active_cus")) {
    if (fields.contains("cu_masks")) refuse("give active_cus or cu_masks, not both");
    chip.cu_masks = masks_with(number_of(fields["active_cus"], "active_cus", 1, all), chip);
  } else if (!fields.contains("cu_masks") && (chip.cu_masks.empty() || shape() != base_shape)) {
    chip.cu_masks = masks_with(all, chip);
  }
  check_chip(chip);
  return chip;
}

Json parse_fields(const std::string& text) {
  if (text.find('\0') != std::string::npos) refuse("this is not UTF-8 text; save it as UTF-8");
  std::set<std::string> keys;
  const auto check_key = [&](int depth, Json::parse_event_t event, Json& key) {
    if (depth > 2) refuse("a chip's fields hold no nested lists or objects");
    if (event != Json::parse_event_t::key) return true;
    if (!keys.insert(key.get<std::string>()).second) refuse("{} is given twice", as_json(key));
    return true;
  };
  return Json::parse(text, check_key, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

std::vector<Chip> named_chips() {
  std::vector<Chip> chips = built_in_chips();
  std::ranges::move(product_chips(), std::back_inserter(chips));
  return chips;
}

}  // namespace

std::vector<Chip> built_in_chips() {
  std::vector<Chip> chips;
  for (const Json& fields : Json::parse(kBuiltInChips)) chips.push_back(chip_from(fields, chips));
  return chips;
}

std::vector<Chip> product_chips() {
  const std::vector<Chip> bases = built_in_chips();
  std::vector<Chip> chips;
  for (const Json& fields : Json::parse(kProducts)) chips.push_back(chip_from(fields, bases));
  return chips;
}

Chip find_chip(const std::string& name_or_path) {
  const std::vector<Chip> chips = named_chips();
  if (const Chip* chip = chip_named(name_or_path, chips)) return *chip;

  std::ifstream file(name_or_path, std::ios::binary);
  std::string text(kLargestFile + 1, '\0');
  if (!file && errno == ENOENT) {
    refuse("{} is neither a built-in chip nor a file; see `aqlprof sim --list`", as_json(name_or_path));
  }
  if (!file || file.read(text.data(), kLargestFile + 1).bad()) {
    refuse("cannot read {}: {}", name_or_path, std::strerror(errno));
  }
  text.resize(file.gcount());
  if (text.size() > kLargestFile)
    refuse("{}: a chip's file has at most {} bytes", name_or_path, kLargestFile);
  return parse_chip(text, name_or_path);
}

Chip parse_chip(const std::string& text, const std::string& origin) {
  try {
    const Json fields = parse_fields(text);
    return chip_from(fields, fields.contains("base") ? named_chips() : built_in_chips());
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    refuse("{}: {}", origin, message.substr(message.find("] ") + 2));
  } catch (const std::runtime_error& error) {
    refuse("{}: {}", origin, error.what());
  }
}

std::string describe_chip(const Chip& chip) {
  Json fields = {
      {"version", kFormatVersion}, {"name", chip.name}, {"note", chip.note}, {"target", chip.target}};
  for (const NumberField& field : kNumberFields) fields[field.key] = chip.*field.member;
  for (const uint32_t mask : chip.cu_masks) fields["cu_masks"].push_back(fmt::format("{:#x}", mask));
  fields["gc_version"] = chip.gc_version;
  fields["power_level"] = chip.power_level;
  fields["profiler_request"] = chip.profiler_request;
  for (const auto& [name, member] : kTruthFields) fields[name] = chip.*member;

  std::string text;
  for (const auto& field : fields.items()) {
    text += fmt::format("{}\n  \"{}\": {}", text.empty() ? '{' : ',', field.key(), field.value().dump());
  }
  return text + "\n}\n";
}

}  // namespace aqlprof::sim
