#include <fmt/format.h>
#include <gmock/gmock.h>

#include "profiler/metrics/evaluation.h"
#include "profiler/metrics/formula.h"
#include "support/process.h"

namespace aqlprof::metrics {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

const std::string kYamlHead = "rocprofiler-sdk:\n  counters-schema-version: 1\n  counters:\n";

// Four lines, so the nth metric's expression is on line 4n + 3.
std::string yaml_metric(const std::string& name, const std::string& formula, const char* target = "gfx90a") {
  return fmt::format("  - name: {}\n    definitions:\n    - architectures: [{}]\n      expression: {}\n",
                     name, target, formula);
}

Catalogue catalogue_with(const std::string& yaml) {
  return Catalogue(typical_topology("gfx90a"), parse_definitions(yaml, "my.yaml"));
}

// Every sample is 1, and a gfx90a has 8 of each SQ counter.
double defined_value(const std::string& yaml, const std::string& name) {
  const Catalogue catalogue = catalogue_with(yaml);
  return evaluated(catalogue, catalogue.resolve_all({name}), [](const Sample&) { return 1; }).total(0);
}

std::string yaml_fault(const std::string& yaml) {
  return error_of([&] { catalogue_with(yaml); });
}

const std::string kTwoDefinitions = kYamlHead + R"(  - name: HalfWaves
    description: Half of them.
    unit: waves
    properties: []
    definitions:
    - architectures: [gfx1100]
      expression: GL2C_HIT
    - architectures:
      - gfx90a
      - gfx942
      expression: 0.5*reduce(MY_WAVES,sum)
  - name: MY_WAVES
    definitions:
    - architectures: [gfx90a]
      block: SQ
      event: 4
)";

TEST(Definitions, AddCountersAndMetrics) {
  EXPECT_EQ(defined_value(kTwoDefinitions, "HalfWaves"), 4);
  const Catalogue catalogue = catalogue_with(kTwoDefinitions);
  const Quantity half = catalogue.resolve("halfwaves");
  EXPECT_EQ(half.unit, "waves");
  EXPECT_EQ(half.description, "Half of them.");
  EXPECT_EQ(half.inputs, catalogue.resolve("SQ_WAVES").inputs);
}

TEST(Definitions, AreReadAsPeopleSaveThem) {
  std::string windows = "\xEF\xBB\xBF# mine\r\n---\r\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : kTwoDefinitions) {
    windows += c == '\n' ? "  \r\n\r\n" : std::string(1, c);
    utf16 += {c, '\0'};
  }
  for (const std::string& yaml :
       {windows, utf16, kTwoDefinitions + "---\n",
        std::string("Rocprofiler-SDK: {Counters: {Name: HalfWaves, Definitions: {Expression: SQ_WAVES/2}}}"),
        std::string("HalfWaves:\n  architectures:\n    gfx908/GFX90A:\n      expression: SQ_WAVES/2")}) {
    EXPECT_EQ(defined_value(yaml, "HalfWaves"), 4) << yaml;
  }
}

TEST(Definitions, ReplaceBuiltInOnesWhereverTheyAreUsed) {
  EXPECT_EQ(defined_value(kYamlHead + yaml_metric("CU_NUM", "7"), "AggSysCycles"), 7);
}

TEST(Definitions, AddUpRatiosAsRocprofv3DoesAndSaySo) {
  const std::string yaml =
      kYamlHead + yaml_metric("One", "SQ_WAVES/SQ_WAVES") + yaml_metric("Half", "SQ_WAVES/2");
  EXPECT_EQ(defined_value(yaml, "One"), 8);
  const Catalogue catalogue = catalogue_with(yaml);
  EXPECT_THAT(catalogue.resolve("One").caveats, testing::ElementsAre(StartsWith("One adds up 8 ratios")));
  EXPECT_THAT(catalogue.resolve("2*One").caveats, testing::SizeIs(1));
  for (const char* sound : {"Half", "reduce(2*One,max)"})
    EXPECT_THAT(catalogue.resolve(sound).caveats, testing::IsEmpty());
}

TEST(Definitions, MayNameAChannel) {
  const Catalogue catalogue(
      typical_topology("gfx942"),
      parse_definitions(
          kYamlHead + yaml_metric("TCC_MISS[17]",
                                  "select(TCC_MISS,[DIMENSION_XCC=[1],DIMENSION_INSTANCE=[1]])", "gfx942"),
          "my.yaml"));
  const auto quantities = catalogue.resolve_all({"tcc_miss[17]", "TCC_MISS[1]"});
  const Evaluator evaluator = evaluated(
      catalogue, quantities, [](const Sample& s) { return 16 * s.place[kXcc] + s.place[kInstance]; });
  EXPECT_EQ(quantities[0].name, "TCC_MISS[17]");
  EXPECT_EQ(evaluator.total(0), 17);
  EXPECT_EQ(evaluator.values(1).size(), 8);
}

TEST(Definitions, ForOtherTargetsAreMentioned) {
  const Catalogue catalogue = catalogue_with(kYamlHead + yaml_metric("A", "GL2C_HIT", "gfx1100, gfx11"));
  EXPECT_THAT(error_of([&] { catalogue.resolve("A"); }), HasSubstr("my.yaml:7 defines it for gfx1100 gfx11"));
}

TEST(Definitions, ACycleGetsFileLineAndCause) {
  EXPECT_EQ(yaml_fault(kYamlHead + yaml_metric("A", "B+1") + yaml_metric("B", "2*A")),
            "my.yaml:11: B: the definitions form a cycle: A -> B -> A");
  EXPECT_EQ(yaml_fault(kYamlHead + yaml_metric("CU_NUM", "AggSysCycles")),
            "my.yaml:7: CU_NUM: the definitions form a cycle: CU_NUM -> AggSysCycles -> CU_NUM");
}

TEST(Definitions, AnUnknownNameGetsFileLineAndCause) {
  EXPECT_THAT(
      yaml_fault(kYamlHead + yaml_metric("A", "B") + yaml_metric("B", "SQ_WAVS")),
      StartsWith("my.yaml:11: B: unknown counter or metric \"SQ_WAVS\" on gfx90a; did you mean SQ_WAVES"));
}

// Each metric uses the one before it twice, so expanding every use would never end.
std::string yaml_chain(size_t length, bool backwards) {
  std::string yaml = kYamlHead;
  for (size_t i = 0; i < length; ++i) {
    const size_t n = backwards ? length - 1 - i : i;
    yaml += yaml_metric(fmt::format("M{}", n), n == 0 ? "SQ_WAVES" : fmt::format("(M{0}+M{0})/2", n - 1));
  }
  return yaml;
}

TEST(Definitions, AbsurdNestingGetsFileLineAndCause) {
  EXPECT_EQ(yaml_fault(kYamlHead + yaml_metric("A", repeated("(", 5000) + "1" + repeated(")", 5000))),
            "my.yaml:7: A: nesting is deeper than the limit of 128 levels");
  EXPECT_EQ(yaml_fault("\na: " + repeated("[", 100000)),
            "my.yaml:2: nesting is deeper than the limit of 128 levels");
  for (const bool backwards : {false, true}) {
    EXPECT_EQ(defined_value(yaml_chain(kMaxNesting, backwards), "M127"), 8);
    EXPECT_THAT(yaml_fault(yaml_chain(kMaxNesting + 1, backwards)),
                testing::MatchesRegex("my.yaml:[0-9]+: M[0-9]+: metrics are nested deeper than the limit.*"));
  }
}

TEST(Definitions, OtherFaultsGetFileLineAndCause) {
  const std::string named = kYamlHead + "  - name: A\n    definitions:\n";
  const std::pair<std::string, const char*> rows[] = {
      {"", "my.yaml:1: expected counter definitions"},
      {"pmc: SQ_WAVES", "my.yaml:1: expected \"rocprofiler-sdk\""},
      {"rocprofiler-sdk:\n  counters-schema-version: 2", "my.yaml:2: only counters-schema-version 1"},
      {kYamlHead, "my.yaml:2: \"counters\" is missing or empty"},
      {kYamlHead + "  - name: A: B", "my.yaml:4: not valid YAML: "},
      {"a:\r  b: 1\r  c: 1", "my.yaml:1: not valid YAML: illegal map value; end the lines with LF or CRLF"},
      {",", "my.yaml:1: unexpected text"},
      {"a:\n\tb: 1", "my.yaml:2: not valid YAML: illegal map value; indent with spaces, not tabs"},
      {"a:\n  b:\u00a0x\n  c: 1",
       "my.yaml:3: not valid YAML: illegal map value; replace the no-break spaces"},
      {kYamlHead + yaml_metric("A", "SQ_ACCUM_PREV"), "my.yaml:7: A: SQ_ACCUM_PREV has no source"},
      {kYamlHead + yaml_metric("A", "1") + "---\nB: 1", "my.yaml:9: unexpected text after the first"},
      {kYamlHead + yaml_metric("2A", "1"), "my.yaml:4: \"2A\" is not a name"},
      {kYamlHead + yaml_metric("A", "1", "MI200"), "my.yaml:6: \"mi200\" is not an architecture"},
      {kYamlHead + yaml_metric("A", "1 +"), "my.yaml:7: A: expected a number, a name or ("},
      {kYamlHead + yaml_metric("A", "SQ_WAVES/TCC_HIT"), "my.yaml:7: A: cannot pair 8 values with 32"},
      {kYamlHead + yaml_metric("A", "1") + yaml_metric("A", "2"),
       "my.yaml:11: A is already defined for gfx90a, at my.yaml:7"},
      {named + "    - expresion: 1", "my.yaml:6: unknown key \"expresion\""},
      {named + "    - {expression: 1, expression: 2}", "my.yaml:6: \"expression\" is given twice"},
      {named + "    - {expression: 1, block: SQ}", "my.yaml:6: A needs either an expression, or a block"},
      {named + "    - {block: SQ}", "my.yaml:6: \"event\" is missing"},
      {named + "    - {block: SQ, event: four}", "my.yaml:6: \"four\" is not an event number"},
      {named + "    - {block: SQX, event: 4}", "my.yaml:6: A: gfx90a has no block \"SQX\""},
      {named + "    - {block: SQ, event: 512}", "my.yaml:6: A: gfx90a cannot count SQ:512"}};
  for (const auto& [yaml, message] : rows) EXPECT_THAT(yaml_fault(yaml), StartsWith(message)) << yaml;
}

TEST(Definitions, HaveLimits) {
  const std::string largest = kTwoDefinitions + std::string(kMaxYamlBytes - kTwoDefinitions.size(), '#');
  EXPECT_EQ(parse_definitions(largest, "my.yaml").size(), 3);
  EXPECT_EQ(yaml_fault(largest + "#"), "my.yaml: the file is larger than the limit of 2 MiB");
  EXPECT_EQ(error_of([] { read_definitions("/dev/zero"); }),
            "/dev/zero: the file is larger than the limit of 2 MiB");

  const auto squared = [](const std::string& formula) {
    return kYamlHead + "  - &a {name: A, definitions: [&b {expression: " + formula + "}" +
           repeated(", *b", 150) + "]}\n" + repeated("  - *a\n", 150);
  };
  EXPECT_THAT(yaml_fault(squared("1")), HasSubstr("more definitions than the limit of 20000"));
  EXPECT_THAT(yaml_fault(squared("1" + repeated(" ", 16000) + "+1")), HasSubstr("past the limit of 4 MiB"));
  std::string wide = kYamlHead;
  for (const char* name : {"A", "B"}) wide += yaml_metric(name, "TCP:1" + repeated("+1", 8000));
  EXPECT_EQ(yaml_fault(wide), "my.yaml:11: B: the formulas expand past the limit of 1000000 operations");
}

TEST(Definitions, ComeFromFilesInOrder) {
  const test::TempDir folder;
  const std::string first = folder.write("first.yaml", kYamlHead + yaml_metric("A", "B"));
  const std::string second = folder.write("second.yaml", kYamlHead + yaml_metric("B", "1"));
  const auto definitions = read_definition_files({first, second});
  ASSERT_EQ(definitions.size(), 2);
  EXPECT_EQ(definitions[1].origin, second + ":7");
  EXPECT_THAT(error_of([&] { read_definitions(folder.path() / "no"); }), HasSubstr("no: No such file"));
  EXPECT_THAT(error_of([&] { read_definitions(folder.path()); }), HasSubstr("Is a directory"));
}

}  // namespace
}  // namespace aqlprof::metrics
