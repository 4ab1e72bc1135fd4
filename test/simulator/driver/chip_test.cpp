#include "simulator/machine/chip.h"

#include <gmock/gmock.h>

#include "aqlprof/targets.h"
#include "support/process.h"

namespace aqlprof::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Chip chip_of(const std::string& text) { return parse_chip(text, "my.json"); }

TEST(Chips, CoverEveryTargetOfTheLibrary) {
  size_t count = 0;
  for (; const aqlprof_target_t* target = aqlprof_target_at(count); ++count) {
    EXPECT_EQ(find_chip(target->name).target, target->name);
  }
  EXPECT_GT(count, 30U);
}

TEST(Chips, ReadBackAsTheyAreDescribed) {
  for (const Chip& chip : built_in_chips()) {
    const Chip again = chip_of(describe_chip(chip));
    EXPECT_EQ(describe_chip(again), describe_chip(chip));
    EXPECT_EQ(again.cu_masks, chip.cu_masks);
    EXPECT_THAT(chip.product(), HasSubstr("simulated"));
  }
}

TEST(Chips, HaveTheDriversVersionOfTheirTarget) {
  EXPECT_EQ(find_chip("gfx90a").gfx_target_version, 90010U);
  EXPECT_EQ(find_chip("gfx942-cpx").gfx_target_version, 90402U);
  EXPECT_EQ(find_chip("GFX1151").gfx_target_version, 110501U);
}

TEST(Chips, HaveTheQueuesAndFamilyOfTheirTarget) {
  EXPECT_EQ(find_chip("gfx1010").cp_queues, 24U);
  EXPECT_EQ(find_chip("gfx1030").cp_queues, 8U);
  EXPECT_EQ(find_chip("gfx1201-harvested").cp_queues, 4U);
  EXPECT_EQ(find_chip("gfx1100").family_id, 145U);
  EXPECT_EQ(chip_of(R"({"target": "gfx950", "engines": 1, "arrays": 1, "cus_per_array": 1})").lds_kib, 160U);
}

TEST(Chips, AreFoundByTheirProductsNames) {
  for (const char* name : {"RX 7900 XT", "AMD Radeon RX 7900 XT", "rx7900xt", "7900-XT"}) {
    EXPECT_EQ(find_chip(name).target, "gfx1100");
    EXPECT_EQ(find_chip(name).active_cus(), 84U);
  }
  EXPECT_EQ(find_chip("Instinct MI300A").xccs, 6U);
  EXPECT_EQ(chip_of(R"({"base": "MI210"})").active_cus(), 104U);
  for (const Chip& product : product_chips()) EXPECT_EQ(find_chip(product.name).name, product.name);
}

TEST(Chips, TakeNumbersAndTruthInQuotes) {
  const Chip chip = chip_of(R"({"version": "1", "base": "gfx90a", "engines": "2", "large_bar": "True"})");
  EXPECT_EQ(chip.engines, 2U);
  EXPECT_TRUE(chip.large_bar);
  EXPECT_EQ(chip_of(R"({"base": " gfx90a ", "engines": 2.0})").engines, 2U);
}

TEST(Chips, KeepTheBasesMasksUnlessTheShapeChanges) {
  EXPECT_EQ(chip_of(R"({"base": "gfx90a", "large_bar": true})").active_cus(), 104U);
  EXPECT_THAT(chip_of(R"({"base": "gfx90a", "engines": 2})").cu_masks, ElementsAre(0x3fff, 0x3fff));
}

TEST(Chips, SpreadActiveCusEvenlyInWholeWgps) {
  EXPECT_THAT(chip_of(R"({"base": "gfx1102", "active_cus": 28})").cu_masks,
              ElementsAre(0xff, 0xff, 0x3f, 0x3f));
  EXPECT_THAT(chip_of(R"({"base": "gfx942", "xccs": 2, "engines": 2, "active_cus": 38})").cu_masks,
              ElementsAre(0x3ff, 0x1ff, 0x3ff, 0x1ff));
}

TEST(Chips, AreReadAsPeopleSaveThem) {
  const Chip chip = chip_of(
      "\xEF\xBB\xBF{\r\n\t// mine\r\n\t\"base\": \"GFX1034\",\r\n\r\n\"cu_masks\": [\"0XFF\", 3]}\r\n");
  EXPECT_THAT(chip.cu_masks, ElementsAre(0xff, 3));
  EXPECT_EQ(chip.name, "gfx1034-custom");
}

TEST(Chips, ThatAreWrongAreRefusedWithTheCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "my.json: parse error at line 1"},
      {"{\n\"base\": \"gfx90a\",\n}", "line 3"},
      {std::string("{\0}\0", 4), "save it as UTF-8"},
      {"[1]", "one JSON object"},
      {std::string(10000, '['), "no nested lists"},
      {R"({"version": 2})", "version 1 only"},
      {R"({"base": "gfx7"})", "\"gfx7\" is not a built-in chip"},
      {R"({"target": "gfx90a", "engines": 1})", "needs arrays"},
      {R"({"base": "gfx90a", "target": "navi"})", "not a name such as gfx90a"},
      {R"({"base": "gfx90a", "target": "gfx33c52"})", "not a name such as gfx90a"},
      {R"({"base": "gfx90a", "target": "gfx00a"})", "not a name such as gfx90a"},
      {R"({"base": "gfx90a", "target": "gfx"})", "not a name such as gfx90a"},
      {R"({"base": "gfx90a", "engine\u001b": 2})", "\"engine\\u001b\" is not a field"},
      {R"({"base": "gfx90a", "engines": 2, "engines": 4})", "\"engines\" is given twice"},
      {R"({"base": "gfx90a", "engines": 0})", "engines must be a whole number from 1 to 8"},
      {R"({"base": "gfx90a", "engines": 2.5})", "engines must be a whole number"},
      {R"({"base": "gfx90a", "engines": 4294967298})", "engines must be a whole number"},
      {R"({"base": "gfx90a", "device_id": "0x"})", "device_id must be a whole number"},
      {R"({"base": "gfx90a", "name": "a,b"})", "name must be"},
      {R"({"base": "gfx90a", "large_bar": 1})", "true or false"},
      {R"({"base": "gfx90a", "power_level": "max"})", "power_level must be"},
      {R"({"base": "gfx90a", "profiler_request": "new"})", "profiler_request must be"},
      {R"({"base": "gfx90a", "gc_version": [9]})", "[major, minor, revision]"},
      {R"({"base": "gfx90a", "active_cus": 113})", "from 1 to 112"},
      {R"({"base": "gfx90a", "active_cus": 8, "cu_masks": []})", "not both"},
      {R"({"base": "gfx90a", "cu_masks": [1, 2]})", "has 2 masks, and the chip has 8 arrays"},
      {R"({"base": "gfx1034", "cu_masks": [3, "0x300"]})", "0x300 is wider than 8 CUs"},
      {R"({"base": "gfx1034", "cu_masks": [3, 6]})", "0x6 splits a WGP"},
      {R"({"base": "gfx1034", "cu_masks": [0, 0]})", "no active CU"},
      {R"({"base": "gfx1034", "active_cus": 3})", "must be even"},
  };
  for (const auto& wrong : cases) {
    EXPECT_THAT([&] { chip_of(wrong.first); }, ThrowsMessage<std::runtime_error>(HasSubstr(wrong.second)))
        << wrong.first.substr(0, 80);
  }
}

TEST(Chips, ThatCannotBeReadAreRefusedWithTheCause) {
  const test::TempDir folder;
  const std::pair<std::string, const char*> cases[] = {
      {"gfx1299", "neither a built-in chip nor a file"},
      {folder.path(), "Is a directory"},
      {folder.write("big.json", std::string(70000, ' ')), "at most 65536 bytes"},
  };
  for (const auto& wrong : cases) {
    EXPECT_THAT([&] { find_chip(wrong.first); }, ThrowsMessage<std::runtime_error>(HasSubstr(wrong.second)));
  }
}

}  // namespace
}  // namespace aqlprof::sim
