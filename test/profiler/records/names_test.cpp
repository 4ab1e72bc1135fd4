// Kernels' names, the filters on them, and the tool's questions about them.
#include <gmock/gmock.h>

#include <regex>

#include "base/escape.h"
#include "profiler/records/name_query.h"
#include "profiler/records/name_server.h"

namespace aqlprof::test {
namespace {

using records::NameForm;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(KernelName, HasThreeForms) {
  const std::string symbol = "_ZN2la5scaleIfLi4EEEvPT_i.kd";
  EXPECT_EQ(displayed_name(symbol, NameForm::kMangled), symbol);
  EXPECT_EQ(displayed_name(symbol, NameForm::kDemangled), "void la::scale<float, 4>(float*, int)");
  EXPECT_EQ(displayed_name(symbol, NameForm::kTruncated), "scale");
  EXPECT_EQ(displayed_name("_ZN12_GLOBAL__N_13addEPFviE.kd", NameForm::kTruncated), "add");
}

TEST(KernelName, StaysAsItIsUnlessMangled) {
  for (const std::string name : {"f", "_Zbroken", "a>b", "()", "a:", ""}) {
    EXPECT_EQ(displayed_name(name + ".kd", NameForm::kDemangled), name);
    EXPECT_EQ(displayed_name(name + ".kd", NameForm::kTruncated), name);
  }
  EXPECT_EQ(terminal_text("a\x1b[2J\n"), "a\\x1b[2J\\x0a");
}

TEST(KernelFilter, SearchesTheDisplayedNameAndExclusionWins) {
  const records::KernelMatcher matcher({.include = "scale<|^add$", .exclude = "double"});
  EXPECT_TRUE(matcher.accepts_kernel("_ZN2la5scaleIfLi4EEEvPT_i.kd"));
  EXPECT_FALSE(matcher.accepts_kernel("_ZN2la5scaleIdLi4EEEvPT_i.kd"));
  EXPECT_TRUE(matcher.accepts_kernel("add.kd"));
  EXPECT_FALSE(matcher.accepts_kernel("adder.kd"));

  const records::KernelMatcher parts({.name_form = NameForm::kMangled, .substrings = {"x", "d.kd"}});
  EXPECT_TRUE(parts.accepts_kernel("add.kd"));
  EXPECT_FALSE(parts.accepts_kernel("sub.kd"));
}

TEST(KernelFilter, RangesIncludeBothEnds) {
  const records::KernelFilter filter{.launches = {{1, 1}, {3, 4}}, .dispatches = {10, 20}};
  std::vector<uint64_t> accepted;
  for (uint64_t launch = 1; launch <= 5; ++launch) {
    if (filter.accepts_launch(launch, 20)) accepted.push_back(launch);
  }
  EXPECT_THAT(accepted, ElementsAre(1, 3, 4));
  EXPECT_FALSE(filter.accepts_launch(1, 9));
  EXPECT_FALSE(filter.accepts_launch(1, 21));
}

TEST(KernelFilter, BearsHugeNamesAndRefusesBadExpressions) {
  EXPECT_TRUE(records::KernelMatcher({.include = "^(a*)*b"}).accepts_kernel(std::string(100'000, 'a') + "b"));
  const auto refuses = [](const std::string& expression, const char* cause) {
    EXPECT_THAT([&] { records::KernelMatcher({.exclude = expression}); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(cause)));
  };
  refuses("scale(", "'scale('");
  refuses("(a)\\1", "back-references");
  refuses(std::string(5000, 'a'), "the limit is 4096");
}

TEST(KernelName, KnowsNewTypesAndConstraints) {
  const std::vector<std::array<std::string, 3>> rows = {
      {"_Z4halfPDF16_", "half", "half(_Float16*)"},
      {"_Z5brainPDF16b", "brain", "brain(std::bfloat16_t*)"},
      {"_Z4bytePDB8_", "byte", "byte(_BitInt(8)*)"},
      {"_Z4tileITnDaLi8EEvPf", "tile", "void tile<8>(float*)"},
      {"_Z4leftIfEvPT_Q4WideIS0_E", "left", "void left<float>(float*) requires Wide<float>"},
      {"_Z5rightIfEvPT_Q4WideIS0_E", "right", "void right<float>(float*) requires Wide<float>"},
      {"_ZL4onlyv.intern.1f", "only", "only() (.intern.1f)"}};
  for (const auto& [symbol, truncated, whole] : rows) {
    EXPECT_EQ(displayed_name(symbol + ".kd", NameForm::kTruncated), truncated);
    EXPECT_EQ(displayed_name(symbol + ".kd", NameForm::kDemangled), whole);
  }
}

TEST(KernelName, MayBeLongAndDeep) {
  const std::string word(2000, 'k');
  EXPECT_EQ(displayed_name("_Z2000" + word + "i.kd", NameForm::kDemangled), word + "(int)");
  EXPECT_EQ(displayed_name("_Z1f" + std::string(200'000, 'P') + "i", NameForm::kDemangled),
            "f(int" + std::string(200'000, '*') + ")");
}

TEST(KernelFilter, MeansWhatStdRegexMeans) {
  for (const std::string expression :
       {"^(?!.*gemm)", "gemm(?=_f)", R"(\Agemm)", R"(\Qa)", R"(f32\z)", R"(\u0067emm)", "[[:alpha:]]_",
        "[[:w:]]$", "[^]_f", "m{2}{1}", R"(\bf\d+\b)", "^.{4}$", "a|", R"(\<)", "[]a]", "\xc3\xa9"}) {
    const records::KernelMatcher matcher({.include = expression});
    for (const std::string name :
         {"gemm", "gemm_f32", "Agemm f32z", "Qa", "copy<2>", "\xc3\xa9\xc3\xa9", "\xff"}) {
      EXPECT_EQ(matcher.accepts_name(name), std::regex_search(name, std::regex(expression)))
          << expression << " in " << name;
    }
  }
}

TEST(KernelFilter, TakesEitherSpellingOfNestedTemplates) {
  for (const std::string part : {"a<b<int> > >", "a<b<int>>>"}) {
    EXPECT_TRUE(records::KernelMatcher({.include = part}).accepts_kernel("_Z1fI1aI1bIiEEEvv.kd")) << part;
    EXPECT_TRUE(records::KernelMatcher({.substrings = {part}}).accepts_kernel("_Z1fI1aI1bIiEEEvv.kd"))
        << part;
  }
}

TEST(NameServer, AnswersUntilItGoes) {
  std::string address;
  {
    const records::NameServer server({.name_form = NameForm::kTruncated, .include = "^half$"});
    address = server.address();
    std::vector<std::string> symbols(20'000, "_Z4bytePDB8_.kd");
    symbols.back() = "_Z4halfPDF16_.kd";
    const std::vector<records::NameAnswer> answers = records::ask_names(address, symbols);
    EXPECT_THAT(answers.front(), testing::FieldsAre("byte", false));
    EXPECT_THAT(answers.back(), testing::FieldsAre("half", true));
  }
  EXPECT_THAT([&] { records::ask_names(address, {"f"}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("cannot ask the aqlprof command")));
}

}  // namespace
}  // namespace aqlprof::test
