#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct UConverter;

/// Every text file is read through here. One with a byte order mark is in the encoding that the
/// mark names. All other bytes pass unchanged, as LLVM's own tools take them.
namespace irstep::text {

/// The largest input that is recorded or opened.
constexpr std::uint64_t maxInputMegabytes = 512;

/// Turns a file that comes in pieces into UTF-8 with no byte order mark.
class TextDecoder {
public:
  /// The result holds until the next call, and no longer than `bytes`.
  std::string_view decode(std::string_view bytes, bool isLast);
  /// ICU's name for what the mark said; empty if there was none.
  [[nodiscard]] const std::string& encoding() const { return encoding_; }

private:
  bool started_ = false;
  std::string start_;
  std::string encoding_;
  std::string text_;
  std::shared_ptr<UConverter> converter_;
};

std::string toUtf8(std::string_view bytes);
/// As `toUtf8`, and without the CR of each CRLF.
std::string cleanText(std::string_view bytes);
/// The bytes of a file in a `TextDecoder::encoding`, with its mark.
std::string fromUtf8(std::string_view text, const std::string& encoding);

} // namespace irstep::text
