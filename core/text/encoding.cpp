#include "core/text/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

namespace irstep::text {
namespace {

constexpr std::size_t longestMark = 5;
constexpr std::string_view utf8 = "UTF-8";

} // namespace

std::string_view TextDecoder::decode(std::string_view bytes, bool isLast) {
  UErrorCode status = U_ZERO_ERROR;
  if (!started_) {
    if (!start_.empty() || bytes.size() < longestMark)
      bytes = start_.append(bytes);
    if (bytes.size() < longestMark && !isLast)
      return {};
    started_ = true;
    std::int32_t markSize = 0;
    const std::string first(bytes.substr(0, longestMark));
    if (const char* name = ucnv_detectUnicodeSignature(first.data(), std::int32_t(first.size()),
                                                       &markSize, &status))
      encoding_ = name;
    bytes.remove_prefix(markSize);
    if (!encoding_.empty() && encoding_ != utf8)
      converter_.reset(ucnv_open(encoding_.c_str(), &status), ucnv_close);
  }
  if (!converter_)
    return bytes;
  text_.clear();
  const char* next = bytes.data();
  std::u16string units(std::min<std::size_t>(4 * bytes.size() + 16, 1 << 16), u'\0');
  do {
    // Too little to fill the buffer, at whose end ICU would part the halves of a character.
    const char* end = next + std::min<std::size_t>(bytes.end() - next, units.size() / 4);
    char16_t* written = units.data();
    ucnv_toUnicode(converter_.get(), &written, units.data() + units.size(), &next, end, nullptr,
                   UBool(isLast && end == bytes.end()), &status);
    icu::UnicodeString(0, units.data(), std::int32_t(written - units.data())).toUTF8String(text_);
  } while (next != bytes.end() && U_SUCCESS(status) != 0);
  return text_;
}

std::string toUtf8(std::string_view bytes) {
  return std::string(TextDecoder().decode(bytes, true));
}

std::string cleanText(std::string_view bytes) {
  std::string text = toUtf8(bytes);
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at)
    if (text[at] != '\r' || text[at + 1] != '\n')
      text[kept++] = text[at];
  text.resize(kept);
  return text;
}

std::string fromUtf8(std::string_view text, const std::string& encoding) {
  std::string marked = std::string(encoding.empty() ? "" : "\uFEFF").append(text);
  if (encoding.empty() || encoding == utf8)
    return marked;
  const auto units = icu::UnicodeString::fromUTF8(marked);
  std::string bytes(units.extract(0, units.length(), nullptr, 0, encoding.c_str()), '\0');
  units.extract(0, units.length(), bytes.data(), bytes.size(), encoding.c_str());
  return bytes;
}

} // namespace irstep::text
