#include "library/hw/target.h"

#include <algorithm>
#include <stdexcept>

#include "library/hw/message.h"
#include "library/hw/streaming.h"

namespace aqlprof::hw {
namespace {

// The driver calls both Raven and Raven 2 gfx902, and their GCEA registers differ.
constexpr InstanceCount kRavenCounts[] = {{kGcea, 0}};
// PAL has Renoir's RPB one register above where the driver's header has it.
constexpr InstanceCount kRenoirCounts[] = {{kRpb, 0}};
constexpr InstanceCount kMi100Counts[] = {{kTca, 32}, {kTcc, 32}, {kGcea, 32}};
constexpr InstanceCount kMi300Counts[] = {{kTca, 32}, {kGcea, 32}};
constexpr InstanceCount kStrixCounts[] = {{kGl2a, 4}, {kGl2c, 4}, {kGus, 0}};
constexpr InstanceCount kStrixHaloCounts[] = {{kGl2a, 4}, {kGl2c, 8}, {kGus, 0}};
constexpr InstanceCount kGfx117Counts[] = {{kGl1a, 1}, {kGl2a, 4}, {kGl2c, 4}, {kTcp, 4}, {kTa, 8}, {kTd, 2}};
constexpr InstanceCount kNavi48Counts[] = {{kChc, 4}, {kGcea, 36}, {kGceaSe, 4}, {kGl2c, 32}};

constexpr Variant kVega{{}, 157, 4};
constexpr Variant kRaven{kRavenCounts, 157, 4};
constexpr Variant kRenoir{kRenoirCounts, 157, 4};
constexpr Variant kMi100{kMi100Counts, 158, 4};
constexpr Variant kMi200{kMi100Counts, 185, 4};
constexpr Variant kMi300{kMi300Counts, 184, 5, &kMi300Timing};
constexpr Variant kMi350{kMi300Counts, 200, 6, &kMi350Timing};
constexpr Variant kNavi{{}, 1, 0};
constexpr Variant kStrix{kStrixCounts, 1, 0};
constexpr Variant kStrixHalo{kStrixHaloCounts, 1, 0};
constexpr Variant kGfx117{kGfx117Counts, 1, 0};
constexpr Variant kNavi48{kNavi48Counts, 1, 0};

using enum Evidence;

// From LLVM's AMDGPUBaseInfo.cpp, PAL's gfx9Device.cpp and gfx12Device.cpp, Mesa's ac_gpu_info.c and the
// kernel driver's kfd_queue.c.
// clang-format off
constexpr Shader kGcn      { 9, 4, 10, 64,  256,  4, Agprs::kNone,     800,  64 << 10,  512};
constexpr Shader kCdna1    { 9, 4, 10, 64,  256,  4, Agprs::kMirrored, 800,  64 << 10,  512};
constexpr Shader kCdna2    { 9, 4,  8, 64,  512,  8, Agprs::kShared,   800,  64 << 10,  512};
constexpr Shader kCdna4    { 9, 4,  8, 64,  512,  8, Agprs::kShared,   800, 160 << 10, 1280};
constexpr Shader kRdna1    {10, 2, 20, 32, 1024,  8, Agprs::kNone,       0,  64 << 10,  512};
constexpr Shader kRdna2    {10, 2, 16, 32, 1024, 16, Agprs::kNone,       0,  64 << 10, 1024};
constexpr Shader kRdna3    {11, 2, 16, 32, 1024, 16, Agprs::kNone,       0,  64 << 10, 1024};
constexpr Shader kRdna3Big {11, 2, 16, 32, 1536, 24, Agprs::kNone,       0,  64 << 10, 1024};
constexpr Shader kRdna4    {12, 2, 16, 32, 1536, 24, Agprs::kNone,       0,  64 << 10, 1024};

constexpr Target kTargets[] = {
    // name, family, Linux header, variant, shader, event ids, {L2 channels, L2 arbiters, memory ports, no GUS},
    // evidence, a product, its {XCCs, engines, arrays per engine, CUs}
    {"gfx900",  kGfx9,   "gc_9_0",    kVega,      kGcn,      "vega",   {},              kRecordings, "Radeon RX Vega 64",      {1, 4,  1, 64}},
    {"gfx902",  kGfx9,   "gc_9_1",    kRaven,     kGcn,      "vega",   {4},             kHeaders,    "Radeon RX Vega 11",      {1, 1,  1, 11}},
    {"gfx904",  kGfx9,   "gc_9_2_1",  kVega,      kGcn,      "vega",   {8, 0, 8},       kHeaders,    "Radeon Pro Vega 20",     {1, 4,  1, 20}},
    {"gfx906",  kGfx9,   "gc_9_0",    kVega,      kGcn,      "vega20", {},              kRecordings, "Instinct MI50",          {1, 4,  1, 60}},
    {"gfx908",  kGfx9,   "gc_9_0",    kMi100,     kCdna1,    "cdna1",  {},              kRecordings, "Instinct MI100",         {1, 8,  1, 120}},
    {"gfx909",  kGfx9,   "gc_9_0",    kVega,      kGcn,      "vega",   {2, 0, 2},       kHeaders,    "Radeon Vega 3",          {1, 1,  1, 3}},
    {"gfx90a",  kGfx9,   "gc_9_4_2",  kMi200,     kCdna2,    "cdna2",  {},              kRecordings, "Instinct MI210",         {1, 8,  1, 104}},
    {"gfx90c",  kGfx9,   "gc_9_0",    kRenoir,    kGcn,      "vega",   {4, 0, 2},       kHeaders,    "Ryzen 7 5700G",          {1, 1,  1, 8}},
    {"gfx940",  kGfx94,  "gc_9_4_3",  kMi300,     kCdna2,    "cdna3",  {},              kHeaders,    "Instinct MI300A, early", {6, 24, 1, 228}},
    {"gfx941",  kGfx94,  "gc_9_4_3",  kMi300,     kCdna2,    "cdna3",  {},              kHeaders,    "Instinct MI300X, early", {8, 32, 1, 304}},
    {"gfx942",  kGfx94,  "gc_9_4_3",  kMi300,     kCdna2,    "cdna3",  {},              kRecordings, "Instinct MI300X",        {8, 32, 1, 304}},
    {"gfx950",  kGfx94,  "gc_9_4_3",  kMi350,     kCdna4,    "cdna4",  {},              kRecordings, "Instinct MI350X",        {8, 32, 1, 256}},
    {"gfx1010", kGfx10,  "gc_10_1_0", kNavi,      kRdna1,    "rdna1",  {16, 4},         kHeaders,    "Radeon RX 5700 XT",      {1, 2,  2, 40}},
    {"gfx1011", kGfx10,  "gc_10_1_0", kNavi,      kRdna1,    "rdna1",  {16, 4},         kHeaders,    "Radeon Pro 5600M",       {1, 2,  2, 40}},
    {"gfx1012", kGfx10,  "gc_10_1_0", kNavi,      kRdna1,    "rdna1",  {8, 2, 8},       kHeaders,    "Radeon RX 5500 XT",      {1, 1,  2, 22}},
    {"gfx1013", kGfx10,  "gc_10_1_0", kNavi,      kRdna1,    "rdna1",  {},              kHeaders,    "BC-250",                 {1, 2,  2, 24}},
    {"gfx1030", kGfx10,  "gc_10_3_0", kNavi,      kRdna2,    "rdna2",  {16, 4},         kRecordings, "Radeon RX 6900 XT",      {1, 4,  2, 80}},
    {"gfx1031", kGfx10,  "gc_10_3_0", kNavi,      kRdna2,    "rdna2",  {12, 2},         kHeaders,    "Radeon RX 6700 XT",      {1, 2,  2, 40}},
    {"gfx1032", kGfx10,  "gc_10_3_0", kNavi,      kRdna2,    "rdna2",  {8, 2, 8},       kHeaders,    "Radeon RX 6600 XT",      {1, 2,  2, 32}},
    {"gfx1033", kGfx10,  "gc_10_3_0", kNavi,      kRdna2,    "rdna2",  {},              kHeaders,    "Steam Deck",             {1, 1,  1, 8}},
    {"gfx1034", kGfx10,  "gc_10_3_0", kNavi,      kRdna2,    "rdna2",  {8, 2, 8},       kHeaders,    "Radeon RX 6500 XT",      {1, 1,  2, 16}},
    {"gfx1035", kGfx10,  "gc_10_3_0", kNavi,      kRdna2,    "rdna2",  {4, 4, 4, true}, kHeaders,    "Radeon 680M",            {1, 1,  2, 12}},
    {"gfx1036", kGfx10,  "gc_10_3_0", kNavi,      kRdna2,    "rdna2",  {2, 2, 2, true}, kHeaders,    "Ryzen 7000 graphics",    {1, 1,  1, 2}},
    {"gfx1100", kGfx11,  "gc_11_0_0", kNavi,      kRdna3Big, "navi3",  {24, 4, 24},     kRecordings, "Radeon RX 7900 XTX",     {1, 6,  2, 96}},
    {"gfx1101", kGfx11,  "gc_11_0_3", kNavi,      kRdna3Big, "navi3",  {16, 2},         kHeaders,    "Radeon RX 7800 XT",      {1, 3,  2, 60}},
    {"gfx1102", kGfx11,  "gc_11_0_0", kNavi,      kRdna3,    "navi3",  {8, 2, 8},       kRecordings, "Radeon RX 7600",         {1, 2,  2, 32}},
    {"gfx1103", kGfx11,  "gc_11_0_0", kNavi,      kRdna3,    "navi3",  {4, 4, 4, true}, kHeaders,    "Radeon 780M",            {1, 1,  2, 12}},
    {"gfx1150", kGfx115, "gc_11_5_0", kStrix,     kRdna3,    "strix",  {4, 4, 4},       kHeaders,    "Radeon 890M",            {1, 1,  2, 16}},
    {"gfx1151", kGfx115, "gc_11_5_0", kStrixHalo, kRdna3Big, "halo",   {8, 4, 8},       kHeaders,    "Radeon 8060S",           {1, 2,  2, 40}},
    {"gfx1152", kGfx115, "gc_11_5_0", kStrix,     kRdna3,    "strix",  {},              kHeaders,    "Radeon 860M",            {1, 1,  1, 8}},
    {"gfx1153", kGfx115, "gc_11_5_0", kStrix,     kRdna3,    "strix",  {},              kHeaders,    "Radeon 840M",            {1, 1,  1, 4}},
    {"gfx1170", kGfx115, "gc_11_0_0", kGfx117,    kRdna3,    "strix",  {},              kHeaders,    "RDNA 4m graphics",       {1, 1,  2, 8}},
    {"gfx1171", kGfx115, "gc_11_0_0", kGfx117,    kRdna3,    "strix",  {},              kHeaders,    "RDNA 4m graphics",       {1, 1,  2, 8}},
    {"gfx1200", kGfx12,  "gc_12_0_0", kNavi,      kRdna4,    "rdna4",  {},              kRecordings, "Radeon RX 9060 XT",      {1, 2,  2, 32}},
    {"gfx1201", kGfx12,  "gc_12_0_0", kNavi48,    kRdna4,    "rdna4",  {32, 4, 1},      kRecordings, "Radeon RX 9070 XT",      {1, 4,  2, 64}},
};

// Products besides each target's typical one. An MI250 is two GPUs of this size.
constexpr struct {
  const char* name;
  const char* target;
  Topology topology;
} kProducts[] = {
    {"Instinct MI25",       "gfx900",  {1, 4,  1, 64}},
    {"Radeon RX Vega 56",   "gfx900",  {1, 4,  1, 56}},
    {"Instinct MI60",       "gfx906",  {1, 4,  1, 64}},
    {"Radeon VII",          "gfx906",  {1, 4,  1, 60}},
    {"Instinct MI200",      "gfx90a",  {1, 8,  1, 104}},
    {"Instinct MI250",      "gfx90a",  {1, 8,  1, 104}},
    {"Instinct MI250X",     "gfx90a",  {1, 8,  1, 110}},
    {"Instinct MI300",      "gfx942",  {8, 32, 1, 304}},
    {"Instinct MI300A",     "gfx942",  {6, 24, 1, 228}},
    {"Instinct MI308X",     "gfx942",  {4, 16, 1, 80}},
    {"Instinct MI325X",     "gfx942",  {8, 32, 1, 304}},
    {"Instinct MI350",      "gfx950",  {8, 32, 1, 256}},
    {"Instinct MI355X",     "gfx950",  {8, 32, 1, 256}},
    {"Radeon RX 5700",      "gfx1010", {1, 2,  2, 36}},
    {"Radeon Pro W5500",    "gfx1012", {1, 1,  2, 22}},
    {"Radeon RX 6800",      "gfx1030", {1, 3,  2, 60}},
    {"Radeon RX 6800 XT",   "gfx1030", {1, 4,  2, 72}},
    {"Radeon RX 6950 XT",   "gfx1030", {1, 4,  2, 80}},
    {"Radeon Pro W6800",    "gfx1030", {1, 3,  2, 60}},
    {"Radeon Pro V620",     "gfx1030", {1, 4,  2, 72}},
    {"Radeon RX 6700",      "gfx1031", {1, 2,  2, 36}},
    {"Radeon RX 6750 XT",   "gfx1031", {1, 2,  2, 40}},
    {"Radeon RX 6600",      "gfx1032", {1, 2,  2, 28}},
    {"Radeon RX 6650 XT",   "gfx1032", {1, 2,  2, 32}},
    {"Radeon Pro W6600",    "gfx1032", {1, 2,  2, 28}},
    {"Radeon RX 7900 GRE",  "gfx1100", {1, 6,  2, 80}},
    {"Radeon RX 7900 XT",   "gfx1100", {1, 6,  2, 84}},
    {"Radeon Pro W7800",    "gfx1100", {1, 6,  2, 70}},
    {"Radeon Pro W7900",    "gfx1100", {1, 6,  2, 96}},
    {"Radeon RX 7700 XT",   "gfx1101", {1, 3,  2, 54}},
    {"Radeon Pro W7700",    "gfx1101", {1, 3,  2, 48}},
    {"Radeon Pro V710",     "gfx1101", {1, 3,  2, 54}},
    {"Radeon RX 7600 XT",   "gfx1102", {1, 2,  2, 32}},
    {"Radeon RX 9070",      "gfx1201", {1, 4,  2, 56}},
    {"Radeon AI Pro R9700", "gfx1201", {1, 4,  2, 64}},
};
// clang-format on

// "AMD Radeon RX 7900-XT" and "rx7900xt" both give "7900xt".
std::string model_of(std::string_view product) {
  std::string model;
  for (const char c : product.substr(0, product.find(':'))) {
    if (c != ' ' && c != '-' && c != '_')
      model += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  for (const std::string_view brand : {"amd", "instinct", "radeon", "ai", "pro", "rx"}) {
    if (model.starts_with(brand)) model.erase(0, brand.size());
  }
  return model;
}

}  // namespace

std::span<const Target> targets() { return kTargets; }

const Target* find_target(std::string_view name) {
  name = name.substr(0, name.find(':'));
  const auto* found = std::ranges::find_if(kTargets, [&](const Target& row) { return row.name == name; });
  return found == std::end(kTargets) ? nullptr : found;
}

const Target& target(std::string_view name) {
  if (const Target* found = find_target(name)) return *found;
  std::string supported;
  for (const Target& row : kTargets) supported += text(" ", row.name);
  throw std::runtime_error(text(name.empty() ? "an agent with no name" : name.substr(0, 64),
                                " is not a supported GPU; these are:", supported));
}

std::optional<Product> find_product(std::string_view name) {
  const std::string model = model_of(name);
  for (const Target& row : kTargets) {
    if (model == row.name || model == model_of(row.typical_product))
      return Product{row, row.typical_topology};
  }
  for (const auto& product : kProducts) {
    if (model == model_of(product.name)) return Product{target(product.target), product.topology};
  }
  return std::nullopt;
}

std::string target_name(uint32_t gfx_target_version) {
  const auto digit = [](uint32_t value) { return hex(value).substr(2); };
  return text("gfx", gfx_target_version / 10000, digit(gfx_target_version / 100 % 100),
              digit(gfx_target_version % 100));
}

}  // namespace aqlprof::hw
