#include "profiler/metrics/formula.h"

#include <gmock/gmock.h>

#include "profiler/metrics/evaluation.h"

namespace aqlprof::metrics {
namespace {

using testing::HasSubstr;
using Values = std::vector<double>;

// On 2 XCCs of 2 engines, SQ:n reads n, 2n, 3n and 4n. GRBM:n reads n and 3n.
uint64_t graded_reading(const Sample& sample) {
  return sample.event.id * (2 * sample.place[kXcc] + std::max(sample.place[kShaderEngine], 0) + 1);
}

const Catalogue& small_gpu() {
  static const Catalogue catalogue({"gfx942", 2, 4, 16, 1, {{"max_waves_per_simd", 8}}});
  return catalogue;
}

// Undefined values become this, so that lists can be compared.
constexpr double kNoValue = -999;

Values values_of(const std::string& formula) {
  const Evaluator evaluator = evaluated(small_gpu(), small_gpu().resolve_all({formula}), graded_reading);
  Values values(evaluator.values(0).begin(), evaluator.values(0).end());
  std::replace_if(values.begin(), values.end(), is_undefined, kNoValue);
  return values;
}

void expect_values(const std::vector<std::pair<std::string, Values>>& rows) {
  for (const auto& [formula, values] : rows) EXPECT_EQ(values_of(formula), values) << formula;
}

std::string fault_in(const std::string& formula) {
  return error_of([&] { small_gpu().resolve(formula); });
}

TEST(Formula, HasDecimals) {
  expect_values({{"0.5*SQ:1", {0.5, 1, 1.5, 2}}, {".25*CU_NUM", {4}}, {"1e3/CU_NUM", {62.5}}});
}

TEST(Formula, KeepsTheOrderOfOperands) {
  expect_values({{"1 - SQ:1", {0, -1, -2, -3}},
                 {"SQ:1 - 1", {0, 1, 2, 3}},
                 {"12/SQ:1", {12, 6, 4, 3}},
                 {"SQ:5 - SQ:2", {3, 6, 9, 12}}});
}

TEST(Formula, HasTheUsualPrecedence) {
  expect_values({{"2+3*CU_NUM", {50}},
                 {"(2+3)*CU_NUM", {80}},
                 {"CU_NUM-4-2", {10}},
                 {"CU_NUM/4/2", {2}},
                 {"-CU_NUM+2*-3", {-22}},
                 {"CU_NUM // a comment\r\n\t+ 1", {17}}});
}

TEST(Formula, Reduces) {
  expect_values({{"reduce(SQ:1,sum)", {10}},
                 {"reduce(SQ:1,avr)", {2.5}},
                 {"reduce(SQ:1,min)", {1}},
                 {"REDUCE(SQ:1, MAX)", {4}},
                 {"reduce(SQ:1,sum,[DIMENSION_XCC])", {4, 6}},
                 {"reduce(SQ:1,sum,[DIMENSION_SHADER_ENGINE])", {3, 7}},
                 {"reduce(SQ:1,max,[DIMENSION_XCC,DIMENSION_SHADER_ENGINE])", {4}},
                 {"reduce(SQ:1,sum,[DIMENSION_AGENT])", {1, 2, 3, 4}},
                 {"reduce(SQ:3,sum,[DIMENSION_SHADER_ENGINE])/GRBM:1", {9, 7}}});
}

TEST(Formula, Selects) {
  expect_values({{"select(SQ:1,[DIMENSION_XCC=[1]])", {3, 4}},
                 {"select(SQ:1,[DIMENSION_XCC=[0,1],DIMENSION_SHADER_ENGINE=[1]])", {2, 4}},
                 {"select(SQ:1,[DIMENSION_XCC=[0:1],DIMENSION_WGP=[0]])", {1, 2, 3, 4}},
                 {"reduce(select(SQ:1,[DIMENSION_SHADER_ENGINE=[0]]),sum)", {4}},
                 {"TCC[5]:2", {2, 6}}});
}

TEST(Formula, NamesProperties) {
  expect_values({{"simd_count", {64}}, {"max_waves_per_simd", {8}}, {"lds_size_in_kb", {kNoValue}}});
}

TEST(Formula, DivisionByZeroIsUndefined) {
  expect_values({{"CU_NUM/0", {kNoValue}},
                 {"0/GRBM:0", {kNoValue, kNoValue}},
                 {"0*(CU_NUM/0)+1", {kNoValue}},
                 {"6/(SQ:1-2)", {-6, kNoValue, 6, 3}},
                 {"1e308*CU_NUM", {kNoValue}}});
}

TEST(Formula, ReductionsLeaveOutWhatIsUndefined) {
  expect_values({{"reduce(6/(SQ:1-2),sum)", {3}},
                 {"reduce(6/(SQ:1-2),avr)", {1}},
                 {"reduce(6/(SQ:1-1),min)", {2}},
                 {"reduce(6/(SQ:1-1),max)", {6}},
                 {"reduce(SQ:1/0,sum)", {kNoValue}},
                 {"reduce(SQ:1/0,max)", {kNoValue}}});
}

TEST(Formula, ComparesAndChooses) {
  expect_values({{"max(SQ:1,2.5)", {2.5, 2.5, 3, 4}},
                 {"min(9,SQ:1,3)", {1, 2, 3, 3}},
                 {"SQ:1 < 2", {1, 0, 0, 0}},
                 {"SQ:1 <= 2", {1, 1, 0, 0}},
                 {"SQ:1 > 1+1", {0, 0, 1, 1}},
                 {"SQ:1 >= 2 && SQ:1 != 3", {0, 1, 0, 1}},
                 {"SQ:1 == 1 || SQ:1 > 2 && SQ:1 < 4", {1, 0, 1, 0}},
                 {"if(SQ:1 > 2, SQ:10, -1)", {-1, -1, 30, 40}},
                 {"floor(SQ:1/2) + 10*ceil(SQ:1/2)", {10, 11, 21, 22}}});
}

TEST(Formula, IsUndefinedOnlyWhereTheUndefinedMatters) {
  expect_values({{"max(CU_NUM,0/0)", {kNoValue}},
                 {"CU_NUM > 0/0", {kNoValue}},
                 {"if(0/0,CU_NUM,1)", {kNoValue}},
                 {"if(1,CU_NUM,0/0)", {16}},
                 {"0/0 && CU_NUM", {kNoValue}},
                 {"0/0 && CU_NUM-16", {0}},
                 {"0/0 || CU_NUM", {1}},
                 {"either(0/0,CU_NUM,1)", {16}}});
}

TEST(Formula, ThatIsTypedHasTheFormulaOfTheSumsAsItsTotal) {
  const std::pair<const char*, double> rows[] = {
      {"SQ_WAVES / SQ_WAVES", 1}, {"SQ:3/SQ:1", 3}, {"100/SQ:1", 10},      {"SQ:1+1", 11},
      {"SQ:1*SQ:1", 100},         {"-SQ:1", -10},   {"SQ:2/GRBM:1", 5},    {"2*(SQ:2/GRBM:1)+SQ:1", 20},
      {"max(SQ:1,5)", 10},        {"SQ:1 > 5", 1},  {"Mine=SQ:3/SQ:1", 3}, {"reduce(SQ:3/SQ:1,sum)", 12}};
  for (const auto& [formula, total] : rows) {
    const auto quantities = small_gpu().resolve_all({formula});
    EXPECT_EQ(evaluated(small_gpu(), quantities, graded_reading).total(0), total) << formula;
    EXPECT_THAT(quantities[0].caveats, testing::IsEmpty()) << formula;
  }
}

TEST(Formula, KnowsTheDispatch) {
  const auto quantities =
      small_gpu().resolve_all({"SQ:1/Duration", "grid_size/workgroup_size", "scratch_bytes"});
  const std::vector<Sample> layout = samples_of(small_gpu(), plan_passes(small_gpu(), quantities));
  Evaluator evaluator(quantities, layout);
  evaluator.evaluate(std::vector<uint64_t>(layout.size(), 5),
                     DispatchValues{10, 1024, 64, 64, 8, 0, 16, 0, 48});
  EXPECT_EQ((Values{evaluator.total(0), evaluator.total(1), evaluator.total(2)}), (Values{2, 16, 48}));
  evaluator.evaluate(std::vector<uint64_t>(layout.size(), 5));
  EXPECT_TRUE(is_undefined(evaluator.total(0)));
}

TEST(Formula, FaultsNameTheCause) {
  const std::pair<const char*, const char*> rows[] = {
      {"", "but the formula ends"},
      {"SQ_WAVES +", "expected a number, a name or (, but the formula ends"},
      {"(SQ_WAVES", "expected \")\""},
      {"SQ_WAVES 2", "expected an operator at character 10, but found \"2\""},
      {"0,5*SQ_WAVES", "expected an operator at character 2"},
      {"1e999*SQ_WAVES", "a number that a double can hold"},
      {"sqrt(SQ_WAVES)", "unknown function \"sqrt\""},
      {"max(SQ_WAVES)", "expected \",\""},
      {"SQ_WAVES > 1 ? 1 : 0", "write a conditional as if(CONDITION,A,B)"},
      {"reduce(SQ_WAVES,avg)", "expected one of sum, avr, min, max"},
      {"reduce(SQ_WAVES,sum,[XCC])", "expected one of DIMENSION_XCC, "},
      {"accumulate(SQ_WAVES,HIGH)", "expected one of NONE, LOW_RES, HIGH_RES"},
      {"SQ_ACCUM_PREV_HIRES/SQ_WAVES", "no source inside a formula: write accumulate(COUNTER,HIGH_RES)"},
      {"TCC_HIT[-1]", "expected a whole number"},
      {"SQ:4294967300", "expected a whole number"},
      {"select(SQ_WAVES,[DIMENSION_XCC=[2]])", "finds nothing at DIMENSION_XCC=[2]: there are 0,1"},
      {"select(SQ_WAVES,[DIMENSION_XCC=[1:0]])", "finds nothing at DIMENSION_XCC=[1:0]"},
      {"reduce(SQ_WAVES/GRBM_COUNT,max)", "cannot pair 4 values with 2"}};
  for (const auto& [formula, cause] : rows) EXPECT_THAT(fault_in(formula), HasSubstr(cause)) << formula;
}

TEST(Formula, HasLimits) {
  const auto nested = [](size_t depth) { return repeated("(", depth) + "CU_NUM" + repeated(")", depth); };
  EXPECT_EQ(values_of(nested(kMaxNesting)), Values{16});
  EXPECT_THAT(fault_in(nested(kMaxNesting + 1)), HasSubstr("deeper than the limit of 128 levels"));
  EXPECT_THAT(fault_in(repeated("-", 10000) + "CU_NUM"), HasSubstr("deeper than the limit"));
  EXPECT_THAT(fault_in(repeated("reduce(", 2000)), HasSubstr("deeper than the limit"));

  const std::string longest = "CU_NUM" + repeated("+1", (kMaxFormulaBytes - 6) / 2);
  EXPECT_EQ(values_of(longest), Values{16 + 8189});
  EXPECT_THAT(fault_in(longest + " "), HasSubstr("longer than the limit of 16384 bytes"));
  EXPECT_THAT(fault_in(repeated("A", kMaxNameBytes + 1)), HasSubstr("a name of at most 128 characters"));
}

TEST(Evaluator, TakesSamplesInAnyOrderAndSaysWhereValuesBelong) {
  const auto quantities =
      small_gpu().resolve_all({"reduce(SQ:1,sum,[DIMENSION_SHADER_ENGINE,DIMENSION_INSTANCE])"});
  std::vector<Sample> layout = samples_of(small_gpu(), plan_passes(small_gpu(), quantities));
  std::reverse(layout.begin(), layout.end());
  const Evaluator evaluator = evaluated(quantities, layout, graded_reading);
  EXPECT_THAT(evaluator.places(0),
              testing::ElementsAre(Coordinates{0, -1, -1, -1, -1, -1}, Coordinates{1, -1, -1, -1, -1, -1}));
  EXPECT_EQ(evaluator.values(0)[1], 7);
  EXPECT_EQ(evaluator.total(0), 10);
}

TEST(Evaluator, TakesAMetricsInputsFromOnePass) {
  const auto quantities = small_gpu().resolve_all({"GRBM:1/GRBM:2", "GRBM:3/GRBM:2", "GRBM:1+GRBM:2+GRBM:3"});
  const Evaluator evaluator = evaluated(small_gpu(), quantities, [](const Sample& s) { return 1 + s.pass; });
  EXPECT_EQ(evaluator.values(0)[0], 1);
  EXPECT_EQ(evaluator.values(1)[0], 1);
  EXPECT_EQ(evaluator.values(2)[0], 1 + 1 + 2);
}

TEST(Evaluator, HasNoValueWhereAPassIsMissing) {
  const auto quantities = small_gpu().resolve_all({"GRBM:1", "GRBM:2", "GRBM:3", "GRBM:1+GRBM:3", "TCC:1"});
  std::vector<Sample> layout = samples_of(small_gpu(), plan_passes(small_gpu(), quantities));
  std::erase_if(layout,
                [](const Sample& sample) { return sample.event.id == 3 || sample.event.instance == 7; });
  const Evaluator evaluator = evaluated(quantities, layout, graded_reading);
  EXPECT_EQ(evaluator.total(0), 4);
  for (const size_t missing : {2, 3, 4}) {
    EXPECT_FALSE(evaluator.available(missing));
    EXPECT_TRUE(is_undefined(evaluator.total(missing)));
  }
}

}  // namespace
}  // namespace aqlprof::metrics
