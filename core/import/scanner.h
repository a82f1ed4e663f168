#pragma once

#include "core/import/banner.h"
#include "core/import/line_widths.h"
#include "core/text/encoding.h"

#include <functional>
#include <set>

namespace irstep::import {

/// A banner and the code under it, without any other output.
struct Dump {
  struct Function {
    std::string name;
    trace::Language language = trace::Language::Ir;
    std::string text;
  };
  Banner banner;
  /// Set if it shows a whole module.
  std::optional<std::string> module;
  std::vector<Function> functions;
  /// The lines of the module that stand outside function bodies.
  std::string globals;
  /// Set if it shows only a loop, with its preheader and exits.
  std::string loop;
  /// Of all its text.
  std::size_t size = 0;
  /// It ends in the middle of a function or a line.
  bool cutOff = false;
  /// No banner follows it.
  bool last = false;
  /// Than the dump before it in a folder.
  bool mayBeOfAnotherRun = false;
};

/// Cuts a log into dumps, and holds only the one that it is reading. Throws `trace::Error` if the
/// bytes are no log that can be read.
///
/// A line inside a dump is code, or a message that is known for one. Any other ends the dump if the
/// code before it is finished and none of the dump is yet to come, and is an error otherwise. So
/// is a line of code that is cut short. Code gets the indentation that LLVM gave it.
class Scanner {
public:
  Scanner(std::function<void(Dump&)> onDump, std::function<void(std::string_view)> onOtherLine,
          std::function<void()> onBanner)
      : onDump_(std::move(onDump)), onOtherLine_(std::move(onOtherLine)),
        onBanner_(std::move(onBanner)) {}

  /// Ends the file before it, if any.
  void startFile(std::string name, bool mayStartRun);
  /// The bytes may be cut anywhere.
  void feed(std::string_view bytes);
  void finish();

private:
  enum class Place : std::uint8_t { Outside, BetweenFunctions, Function, MachineFunction, Loop };

  /// The first line of the dump that was not understood.
  struct Stray {
    std::string place;
    std::string text;
    /// It cannot be what follows the dump, since the code before it is not finished.
    bool isInside = false;
    /// It is code that lacks its end.
    bool isCut = false;
    /// It would not have fitted on the line before it, were that as long as the longest.
    bool mayBeWrapped = false;
  };

  void split(std::string_view text);
  void endFile();
  void readLine(std::string_view line);
  bool readBanner(std::string_view line);
  bool readPowerShellNote(std::string_view line);
  /// Each tells whether the line is part of the dump.
  bool readCode(std::string_view line);
  bool readBetweenFunctions(std::string_view line);
  bool readInLoop(std::string_view line, bool isIndented);
  bool readInBody(std::string& text, std::string_view line, bool isIndented);
  bool readInMachineFunction(std::string_view line);
  void readOther(std::string_view line, std::string_view bare);
  void readAfterStray(std::string_view code, const Stray& stray);
  [[nodiscard]] Stray strayHere(std::string_view text) const;
  void endFunction();
  void endDump();
  [[nodiscard]] bool isInFunction() const {
    return place_ == Place::Function || place_ == Place::MachineFunction;
  }
  [[nodiscard]] std::string_view lastCodeLine() const;
  [[nodiscard]] std::string here() const;
  [[noreturn]] static void refuse(const Stray& stray);
  [[nodiscard]] std::string whyNoLog() const;

  std::function<void(Dump&)> onDump_;
  std::function<void(std::string_view)> onOtherLine_;
  std::function<void()> onBanner_;
  std::optional<Dump> dump_;
  Place place_ = Place::Outside;
  text::TextDecoder decoder_;
  std::string file_;
  /// The start of the log.
  std::string head_;
  std::string partialLine_;
  std::string plainLine_;
  /// What stands in front of the lines of code, as of the last dump that had any.
  std::string prefix_;
  /// Until the first line of a dump settles it: what its prefix may be, the likeliest first.
  std::vector<std::string> candidates_;
  /// The comment that lists the attributes of the function on the next line.
  std::string attributes_;
  std::optional<Stray> stray_;
  /// Of the dump's IR functions.
  std::set<std::string> names_;
  std::uint64_t lineNumber_ = 0;
  /// Of this line, with its prefix.
  std::size_t width_ = 0;
  LineWidths widths_;
  bool fileMayStartRun_ = false;
  bool inPowerShellNote_ = false;
  /// The instructions of this dump are indented, so a line that is not is none.
  bool keepsIndents_ = false;
  bool inBlocks_ = false;
  bool inBundle_ = false;
  bool followsCode_ = false;
  bool sawBanner_ = false;
  bool sawCode_ = false;
};

} // namespace irstep::import
