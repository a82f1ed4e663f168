#pragma once

#include "core/import/banner.h"

#include <functional>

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
  /// It ends in the middle of a function or a line.
  bool cutOff = false;
  /// No banner follows it.
  bool last = false;
};

/// Cuts a log into dumps, and holds only the one that it is reading. Throws `trace::Error` if the
/// bytes are no log that can be read.
class Scanner {
public:
  Scanner(std::function<void(Dump&)> onDump, std::function<void(std::string_view)> onOtherLine,
          std::function<void()> onBanner)
      : onDump_(std::move(onDump)), onOtherLine_(std::move(onOtherLine)),
        onBanner_(std::move(onBanner)) {}

  /// The bytes may be cut anywhere.
  void feed(std::string_view bytes);
  void finish();

private:
  enum class Place : std::uint8_t { Outside, BetweenFunctions, Function, MachineFunction, Loop };

  void readLine(std::string_view line);
  bool readBanner(std::string_view line);
  /// Each tells whether the line is part of the dump.
  bool readBetweenFunctions(std::string_view line);
  bool readInFunction(std::string_view line);
  bool readInMachineFunction(std::string_view line);
  void endFunction();
  void endDump();
  [[nodiscard]] std::string whyNoLog() const;

  std::function<void(Dump&)> onDump_;
  std::function<void(std::string_view)> onOtherLine_;
  std::function<void()> onBanner_;
  std::optional<Dump> dump_;
  Place place_ = Place::Outside;
  /// The first bytes of the log.
  std::string head_;
  std::string partialLine_;
  std::string plainLine_;
  /// The comment that lists the attributes of the function on the next line.
  std::string attributes_;
  std::uint64_t lineNumber_ = 0;
  std::size_t dumpSize_ = 0;
  bool sawBanner_ = false;
  bool sawCode_ = false;
};

} // namespace irstep::import
