#include <gtest/gtest.h>

#include <cmath>

#include "base/escape.h"
#include "base/json_writer.h"
#include "base/readable.h"

namespace aqlprof {
namespace {

TEST(Text, OnlyValidUtf8Passes) {
  EXPECT_EQ(valid_utf8("a\u00e9\u20ac\U0001f600"), "a\u00e9\u20ac\U0001f600");
  EXPECT_EQ(valid_utf8("\xc0\xaf"), "\\xc0\\xaf");                      // overlong
  EXPECT_EQ(valid_utf8("\xed\xa0\x80"), "\\xed\\xa0\\x80");             // a surrogate
  EXPECT_EQ(valid_utf8("\xf4\x90\x80\x80"), "\\xf4\\x90\\x80\\x80");    // too large
  EXPECT_EQ(valid_utf8("\xe2\x82 \xe2\x82"), "\\xe2\\x82 \\xe2\\x82");  // cut short
}

TEST(Text, ElidesWholeCharacters) {
  EXPECT_EQ(elided("ééééééééééxyz", 13), "ééééééééééxyz");
  EXPECT_EQ(elided("ééééééééééxyé", 8), "ééé...yé");
}

TEST(Text, NumbersKeepTheirDigits) {
  EXPECT_EQ(json_number(9007199254740991), "9007199254740991");
  EXPECT_EQ(json_number(0.1), "0.1");
  EXPECT_EQ(json_number(INFINITY), "null");
  EXPECT_EQ(readable_number(1234567.4), "1,234,567");
  EXPECT_EQ(readable_number(2.0 / 3), "0.6667");
}

TEST(Text, CommandsAreQuotedAsForAShell) {
  EXPECT_EQ(command_line({"./app", "-n=1", "a b", "", "it's"}), R"(./app -n=1 'a b' '' 'it'\''s')");
}

}  // namespace
}  // namespace aqlprof
