#include "profiler/analysis/rules.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "profiler/analysis/analyze.h"
#include "profiler/analysis/measurement.h"
#include "profiler/analysis/sets.h"
#include "profiler/metrics/evaluation.h"

namespace aqlprof::analysis {
namespace {

using metrics::catalogue_of;
using metrics::error_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using Counts = std::map<std::string, double>;

// One dispatch of 1,024 workgroups of 256, with 32 VGPRs, in 10 us.
Workload one_kernel(const std::string& product, const Counts& counts) {
  Workload workload;
  MeasuredGpu& gpu = workload.gpus[workload.add_gpu({product, metrics::typical_topology(product)})];
  const double wave_size = gpu.catalogue.gpu().topology().properties.at("wave_front_size");
  MeasuredKernel& kernel = workload.kernel(0, "k");
  kernel.dispatches = 1;
  kernel.add_launch({{10000, 262144, 256, wave_size, 32, 0, 16, 0, 0}, 1024}, true);
  for (const auto& [name, count] : counts)
    kernel.value(gpu.slot(identify(gpu.catalogue, name).value().key)).add(count);
  return workload;
}

// Every counter of the set is 0, but for those that are given.
Workload with_set(const std::string& product, const std::string& set, Counts counts) {
  const metrics::Catalogue& catalogue = catalogue_of(metrics::typical_topology(product).target);
  for (const std::string& name : counters_of_set(Program(builtin_rules(), catalogue), set))
    counts.emplace(name, name == "GRBM_GUI_ACTIVE" ? 1e9 : 0);
  return one_kernel(product, counts);
}

double peak_of(const Workload& workload, const std::string& name, const Constants& peaks = {}) {
  return named(analyze(workload, builtin_rules(), peaks).gpus.at(0).peaks, name)->value;
}

struct EachTargetsSets : testing::TestWithParam<std::string> {};

TEST_P(EachTargetsSets, AreShortAndLeaveNothingMissing) {
  const std::vector<metrics::NamedSet> sets =
      describe_sets(Program(builtin_rules(), catalogue_of(GetParam())));
  ASSERT_EQ(sets.size(), 6);
  EXPECT_LE(named(sets, "overview")->passes, 3);
  EXPECT_LE(named(sets, "full")->passes, 8);

  const KernelAnalysis overview = analyze(with_set(GetParam(), "overview", {})).kernels.at(0);
  EXPECT_THAT(overview.unchecked, IsEmpty());
  EXPECT_EQ(overview.bytes_read, 0);
  const bool is_rated = !GetParam().starts_with("gfx117");  // no product has been announced
  EXPECT_EQ(overview.bound, is_rated ? "latency" : "unknown");
  EXPECT_THAT(analyze(with_set(GetParam(), "full", {})).kernels.at(0).missing, IsEmpty());
}

TEST_P(EachTargetsSets, AgreeWithTheCatalogueOnTraffic) {
  const metrics::Catalogue& catalogue = catalogue_of(GetParam());
  const auto quantities = catalogue.resolve_all({"FETCH_SIZE", "WRITE_SIZE"});
  const auto layout = samples_of(catalogue, plan_passes(catalogue, quantities));
  const auto reading = [](const metrics::Sample& sample) { return 1000 - sample.event.id; };
  Counts counts;
  for (const metrics::Sample& sample : layout) counts[catalogue.name_of(sample.event)] += reading(sample);
  const KernelAnalysis kernel = analyze(one_kernel(GetParam(), counts)).kernels.at(0);
  const metrics::Evaluator evaluator = evaluated(quantities, layout, reading);
  EXPECT_EQ(kernel.bytes_read, 1024 * evaluator.total(0));
  EXPECT_EQ(kernel.bytes_written, 1024 * evaluator.total(1));
}

INSTANTIATE_TEST_SUITE_P(Rules, EachTargetsSets, testing::ValuesIn(metrics::supported_targets()),
                         [](const auto& info) { return info.param; });

// Only a user's file is checked for names that mean nothing anywhere.
TEST(Rules, BuiltInOnesPassAsAUsersOwn) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(RULES_DIR)) files.push_back(entry.path());
  const Rules rules = read_rules(files);
  for (const char* target : {"gfx906", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1151", "gfx1201"})
    EXPECT_EQ(describe_sets(Program(rules, catalogue_of(target))).size(), 6);
}

TEST(Peaks, AreThoseOfTheDataSheets) {
  EXPECT_NEAR(peak_of(one_kernel("MI210", {}), "peak_f64"), 22600, 50);
  EXPECT_NEAR(peak_of(one_kernel("MI300X", {}), "peak_f32"), 163400, 50);
  EXPECT_NEAR(peak_of(one_kernel("MI300X", {}), "peak_matrix_16"), 1307400, 100);
  EXPECT_NEAR(peak_of(one_kernel("MI355X", {}), "peak_matrix_8"), 5033200, 100);
  EXPECT_EQ(peak_of(one_kernel("MI325X", {}), "peak_memory"), 6000);
  EXPECT_EQ(peak_of(one_kernel("RX 7900 XT", {}), "peak_memory"), 800);
  Workload partition;
  partition.add_gpu({"AMD Instinct MI300X", {"gfx942", 2, 8, 76, 1, {{"max_engine_clk_fcompute", 1000}}}});
  EXPECT_EQ(peak_of(partition, "peak_memory"), 5325.0 / 4);
  EXPECT_EQ(peak_of(partition, "peak_vector"), 64 * 76);
  EXPECT_EQ(peak_of(partition, "peak_vector", {{"peak_clock", 2000}}), 128 * 76);
}

TEST(Analysis, SaysWhatIsMissingAndDoesNotGuess) {
  const KernelAnalysis kernel =
      analyze(one_kernel("MI210", {{"FETCH_SIZE", 1024}, {"WRITE_SIZE", 0}})).kernels.at(0);
  EXPECT_EQ(kernel.bytes_read, 1 << 20);
  EXPECT_EQ(kernel.bound, "unknown");
  EXPECT_THAT(kernel.findings, IsEmpty());
  EXPECT_THAT(kernel.unchecked, testing::Contains("LDS bank conflicts"));
  EXPECT_THAT(kernel.missing, testing::Contains("SQ_LDS_BANK_CONFLICT"));
  EXPECT_EQ(kernel.command, "aqlprof run --set overview -d overview -- PROGRAM");
  // Near the peak, nothing else needs to be known.
  EXPECT_EQ(analyze(one_kernel("MI210", {{"FETCH_SIZE", 14000}, {"WRITE_SIZE", 0}})).kernels.at(0).bound,
            "memory");
  EXPECT_THAT(analyze(one_kernel("gfx1100", {})).gpus.at(0).uncheckable, testing::Contains("Divergence"));
}

TEST(Analysis, PutsTheCostliestFindingFirst) {
  // 104 CUs have 1,768,000 cycles in all.
  const auto findings = [](double conflicts) {
    const Counts counts = {{"SQ_ACTIVE_INST_VALU", 884000},
                           {"SQ_THREAD_CYCLES_VALU", 884000 * 32},
                           {"SQ_LDS_IDX_ACTIVE", 2 * conflicts},
                           {"SQ_LDS_BANK_CONFLICT", conflicts}};
    const Analysis analysis = analyze(with_set("MI210", "overview", counts));
    std::vector<std::string> found;
    for (const Finding& each : analysis.kernels.at(0).findings)
      found.push_back(each.name + " " + readable_figure(each.cost, "percent"));
    return found;
  };
  EXPECT_THAT(findings(176800), ElementsAre("divergence 25%", "bank_conflicts 10%"));
  EXPECT_THAT(findings(707200), ElementsAre("bank_conflicts 40%", "divergence 25%"));
}

TEST(Analysis, PlacesAKernelOnTheRoofOfItsOwnMix) {
  const Counts counts = {
      {"SQ_INSTS_VALU_FMA_F64", 1000}, {"SQ_INSTS_VALU_MFMA_MOPS_F16", 2000}, {"SQ_INSTS_VALU", 3000}};
  const Roofline roofline = analyze(with_set("MI210", "roofline", counts)).kernels.at(0).roofline;
  EXPECT_EQ(roofline.unit, "FLOP");
  EXPECT_EQ(roofline.work, 128000 + 1024000);
  // Each kind needs 1,000 cycles of one CU.
  EXPECT_DOUBLE_EQ(roofline.peak, roofline.work / 2000 * 104 * 1.7);
  EXPECT_EQ(analyze(with_set("gfx1100", "roofline", {{"SQ_INSTS_VALU", 10}})).kernels.at(0).roofline.work,
            320);
}

Rules rules_with(const std::string& yaml) {
  Rules rules = builtin_rules();
  add_rules(rules, yaml, "my.yaml");
  return rules;
}

TEST(OwnRules, AddFiguresPanelsFindingsAndSets) {
  const Rules rules = rules_with(R"(
figures:
  atomics: {title: Atomics, formula: [TCC_ATOMIC_sum, GL2C_ATOMIC]}
peaks:
  peak_memory: {unit: GB/s, formula: 1000}
panels:
  mine: {figures: [atomics]}
findings:
  contention: {when: atomics > waves, seen: "It does {atomics} atomics {a b}.", why: W., try: T.}
sets:
  own: {collects: [contention, SQ_WAVES, GL2C_HIT]}
)");
  EXPECT_THAT(counters_of_set(Program(rules, catalogue_of("gfx90a")), "OWN"),
              ElementsAre("SQ_WAVES", "TCC_ATOMIC"));
  const Analysis analysis = analyze(one_kernel("MI210", {{"TCC_ATOMIC", 5000}}), rules);
  EXPECT_EQ(named(analysis.gpus[0].peaks, "peak_memory")->value, 1000);
  EXPECT_EQ(named(analysis.kernels[0].panels, "mine")->figures.at(0).value, 5000);
  EXPECT_EQ(analysis.kernels[0].findings.at(0).seen, "It does 5,000 atomics {a b}.");
}

TEST(OwnRules, FaultsGetFileLineAndCause) {
  const std::pair<const char*, const char*> rows[] = {
      {"figure: {}", "my.yaml:1: unknown key \"figure\""},
      {"figures:\n  a: {formula: 1 +}", "my.yaml:2: expected a number"},
      {"figures:\n  a: {formula: SQ_WAVS}",
       "my.yaml:2: there is no figure, counter or metric \"SQ_WAVS\"; did you mean SQ_WAVES"},
      {"figures:\n  a: {formula: b}\n  b: {formula: a}", "my.yaml:3: a depends on itself"},
      {"figures:\n  a: {title: A}", "my.yaml:2: a needs a formula"},
      {"figures:\n  a: {formula: {cdna9: 1}}", "my.yaml:2: \"cdna9\" is not a target or a family"},
      {"figures:\n  a:\n    formula: reduce(SQ_WAVES,max)", "my.yaml:3: here a name is one number"},
      {"panels:\n  p: {figures: [tiem]}", "my.yaml:2: there is no figure \"tiem\""},
      {"findings:\n  f: {when: 1, seen: \"{x}\", why: W, try: T}", "my.yaml:2: there is no figure \"x\""},
      {"findings:\n  f: {when: 1}", "my.yaml:2: \"seen\" is missing"},
      {"bounds:\n  b: {bound: disk, when: 1, because: B}", "my.yaml:2: expected memory, compute"},
      {"products:\n  MI999: [1, 1]", "my.yaml:2: \"MI999\" is not a known product"},
      {"sets:\n  s: {collects: [SQ_WAVS]}", "my.yaml:2: s: unknown counter or metric"}};
  for (const auto& row : rows) {
    const auto use = [&] { describe_sets(Program(rules_with(row.first), catalogue_of("gfx90a"))); };
    EXPECT_THAT(error_of(use), StartsWith(row.second));
  }
  EXPECT_THAT(error_of([] { counters_of_set(Program(builtin_rules(), catalogue_of("gfx90a")), "all"); }),
              HasSubstr("there are overview, memory"));
}

}  // namespace
}  // namespace aqlprof::analysis
