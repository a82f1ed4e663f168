#include "core/text/encoding.h"

#include <gtest/gtest.h>

namespace irstep::text {
namespace {

using namespace std::string_literals;

TEST(Text, IsReadAsItsMarkSays) {
  EXPECT_EQ(cleanText("\xEF\xBB\xBFz\r\n"), "z\n");
  EXPECT_EQ(cleanText("\xFF\xFE\xE9\0\r\0\n\0"s), "é\n");
  EXPECT_EQ(cleanText("\xFE\xFF\0\xE9\xD8\x3D\xDE\x00"s), "é😀");
  EXPECT_EQ(cleanText("\xFF\xFE"), "");
  EXPECT_EQ(cleanText("caf\xE9\r"), "caf\xE9\r");
}

TEST(Text, ComesBackWholeFromPiecesOfAnySize) {
  std::string text;
  for (int line = 0; line < 9000; ++line)
    text += "é😀 x\r\n";
  for (const std::string encoding : {"", "UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"})
    for (const std::size_t size : {1, 3, 4097, 1 << 20}) {
      const std::string bytes = fromUtf8(text, encoding);
      TextDecoder decoder;
      std::string read;
      for (std::size_t at = 0; at < bytes.size(); at += size)
        read += decoder.decode(std::string_view(bytes).substr(at, size), false);
      read += decoder.decode({}, true);
      EXPECT_TRUE(read == text) << encoding << " in pieces of " << size;
      EXPECT_EQ(decoder.encoding(), encoding);
    }
}

} // namespace
} // namespace irstep::text
