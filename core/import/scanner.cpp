#include "core/import/scanner.h"

#include "core/import/line_kinds.h"
#include "core/import/pasted_text.h"
#include "core/import/text.h"
#include "core/text/encoding.h"
#include "core/trace/container.h"

#include <fmt/core.h>

#include <utility>

namespace irstep::import {
namespace {

using Kind = Banner::Kind;

constexpr std::size_t largestDump = text::maxInputMegabytes << 20;
constexpr std::size_t headSize = 512;

void appendLine(std::string& text, std::string_view line, std::size_t indent = 0) {
  if (indent != 0)
    text.append(indent, ' ');
  text.append(line).push_back('\n');
}

std::string symbolOf(std::string_view definition) {
  takeUntil(definition, "@");
  std::string_view name = nameAt(definition);
  if (!dropFront(name, "\"") || !dropBack(name, "\""))
    return std::string(name);
  std::string symbol;
  while (!name.empty()) {
    symbol += takeUntil(name, "\\");
    unsigned char byte = 0;
    if (dropFront(name, "\\")) {
      symbol += '\\';
    } else if (name.size() >= 2 &&
               std::from_chars(name.begin(), name.begin() + 2, byte, 16).ec == std::errc()) {
      symbol += char(byte);
      name.remove_prefix(2);
    }
  }
  return symbol;
}

std::string_view kindOfBinary(std::string_view head) {
  if (head.starts_with(trace::magic))
    return "it is a trace already";
  if (head.starts_with("BC\xc0\xde"))
    return "it is bitcode";
  if (head.starts_with("\x1f\x8b") || head.starts_with("\x28\xb5\x2f\xfd") ||
      head.starts_with("\xfd\x37zXZ"))
    return "it is compressed. Unpack it, or pipe it in and give - as the log";
  return contains(head, {"\0", 1}) ? "it is not text" : "";
}

} // namespace

void Scanner::startFile(std::string name, bool mayStartRun) {
  endFile();
  fileMayStartRun_ = mayStartRun;
  file_ = std::move(name);
  decoder_ = {};
  lineNumber_ = 0;
}

void Scanner::feed(std::string_view bytes) {
  split(decoder_.decode(bytes, false));
}

void Scanner::split(std::string_view text) {
  if (head_.size() < headSize) {
    head_ += text.substr(0, headSize - head_.size());
    if (head_.size() == headSize && !kindOfBinary(head_).empty())
      throw trace::Error(whyNoLog());
  }
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    if (partialLine_.empty()) {
      readLine(text.substr(0, end));
    } else {
      readLine(partialLine_.append(text.substr(0, end)));
      partialLine_.clear();
    }
    text.remove_prefix(end + 1);
  }
  partialLine_ += text;
  if ((dump_ ? dump_->size : 0) + partialLine_.size() > largestDump)
    throw trace::Error(
        fmt::format("the dump at {} is larger than the limit of {} MB", here(), largestDump >> 20));
}

void Scanner::endFile() {
  split(decoder_.decode({}, true));
  if (!partialLine_.empty())
    readLine(std::exchange(partialLine_, {}));
}

void Scanner::finish() {
  endFile();
  if (!sawBanner_)
    throw trace::Error(whyNoLog());
  if (dump_) {
    // A loop has no mark at its end.
    dump_->cutOff = place_ == Place::Loop
                        ? !endsBlock(lastCodeLine()) || !contains(dump_->loop, "; Exit blocks") ||
                              breaksOff(lastCodeLine())
                        : stray_ && stray_->isInside;
    dump_->last = true;
  }
  endDump();
}

std::string Scanner::whyNoLog() const {
  if (const std::string_view kind = kindOfBinary(head_); !kind.empty())
    return std::string(kind);
  if (trimFront(head_, " \t\r\n").empty() && head_.size() < headSize)
    return "it is empty. LLVM writes its dumps to standard error, which 2> saves";
  if (sawCode_)
    return "it holds code, but no line such as '*** IR Dump After'. LLVM writes its dumps to "
           "standard error, which 2> saves";
  return "it has no line such as '*** IR Dump After', which -print-after-all, -print-before-all "
         "and -print-changed write";
}

std::string Scanner::here() const {
  return fmt::format("line {}{}", lineNumber_, file_.empty() ? "" : " of '" + file_ + "'");
}

Scanner::Stray Scanner::strayHere(std::string_view text) const {
  constexpr std::size_t quoted = 60;
  return {here(), std::string(text.substr(0, quoted)) + (text.size() > quoted ? "…" : "")};
}

void Scanner::refuse(const Stray& stray) {
  throw trace::Error(fmt::format("{} is part of a dump, but {}: '{}'. If long lines were wrapped "
                                 "or cut, save the log again with 2> FILE",
                                 stray.place, stray.isCut ? "lacks its end" : "is not understood",
                                 stray.text));
}

std::string_view Scanner::lastCodeLine() const {
  const std::string& all = isInFunction()          ? dump_->functions.back().text
                           : place_ == Place::Loop ? dump_->loop
                                                   : dump_->globals;
  const std::string_view text = trimBack(all, "\n");
  return trimFront(text.substr(text.rfind('\n') + 1));
}

void Scanner::readLine(std::string_view line) {
  ++lineNumber_;
  line = plainLine(line, plainLine_);
  width_ = line.size();
  if (line.empty() || readPowerShellNote(line) || readBanner(line))
    return;
  // Where a function starts on its banner's line, a false prefix could take an instruction's word.
  if (!candidates_.empty() && place_ == Place::Function && readCode(line)) {
    prefix_.clear();
    candidates_.clear();
    return;
  }
  for (std::string& candidate : candidates_)
    if (const auto code = withoutPrefix(line, candidate); code && readCode(*code)) {
      prefix_ = std::move(candidate);
      candidates_.clear();
      return;
    }
  const std::string& prefix = candidates_.empty() ? prefix_ : candidates_.front();
  const std::optional<std::string_view> bare = prefix.empty() ? line : withoutPrefix(line, prefix);
  if (bare && (bare->empty() || (candidates_.empty() && readCode(*bare))))
    return;
  readOther(line, bare.value_or(line));
}

/// The note quotes the command and the line above it, which is often a banner.
bool Scanner::readPowerShellNote(std::string_view line) {
  if (inPowerShellNote_ && (isBlank(line.front()) || line.starts_with('+')))
    inPowerShellNote_ = !contains(line, "FullyQualifiedErrorId");
  else if (inPowerShellNote_ = (place_ == Place::Outside || dump_->size == 0) &&
                               opensPowerShellNote(line) && !findBanner(line);
           !inPowerShellNote_)
    return false;
  onOtherLine_(line);
  return true;
}

/// Printers of analyses and -debug write code too. So code that follows a stray line is taken for
/// theirs, unless the dump still lacks it.
void Scanner::readAfterStray(std::string_view code, const Stray& stray) {
  const Dump& dump = *dump_;
  bool isLacking = false;
  if (code.starts_with("define ")) {
    const std::string name = symbolOf(code);
    isLacking = place_ != Place::Loop && !names_.contains(name) &&
                (dump.module || std::ranges::count(dump.banner.functions, name) != 0);
  } else if (place_ == Place::Loop && (code == "; Loop:" || code == "; Exit blocks")) {
    isLacking = !contains(dump.loop, code);
  } else if (place_ == Place::Loop && isLabel(code) && contains(code, "; ") && stray.mayBeWrapped) {
    isLacking = true;
  } else if (dump.module && isGlobalLine(code)) {
    isLacking = !contains(dump.globals, code);
  } else if (!opensCode(code) || code.starts_with("; Function Attrs: ")) {
    return;
  }
  if (isLacking)
    refuse(stray);
  place_ = Place::Outside;
}

bool Scanner::readCode(std::string_view line) {
  const std::string_view code = trimFront(line);
  if (stray_ && !stray_->isInside && place_ != Place::Outside &&
      (dump_->size != 0 || dump_->banner.kind == Kind::Invalidated)) {
    readAfterStray(code, *stray_);
    return false;
  }
  const bool isIndented = code.size() != line.size();
  bool taken = false;
  if (place_ == Place::BetweenFunctions) {
    taken = readBetweenFunctions(code);
  } else if (place_ == Place::MachineFunction) {
    taken = readInMachineFunction(line);
  } else if (place_ == Place::Loop) {
    taken = readInLoop(code, isIndented);
  } else if (place_ == Place::Function && code == "}") {
    appendLine(dump_->functions.back().text, code);
    endFunction();
    taken = true;
  } else if (place_ == Place::Function) {
    taken = readInBody(dump_->functions.back().text, code, isIndented);
  }
  if (!taken)
    return false;
  if (stray_)
    refuse(*stray_);
  dump_->size += line.size();
  followsCode_ = true;
  if (widths_.add(code, width_)) {
    stray_ = strayHere(code);
    stray_->isInside = stray_->isCut = true; // No error yet, since the log may end here.
  }
  return true;
}

/// `bare` is the line without its prefix, if it has one.
void Scanner::readOther(std::string_view line, std::string_view bare) {
  const std::string_view text = trimFront(bare);
  if (text == "Stack dump:" || text.starts_with("PLEASE submit a bug report"))
    endDump();
  sawCode_ |= text.starts_with("define ") || text.starts_with("body:");
  onOtherLine_(bare);
  if (place_ == Place::Outside)
    return;
  if (stray_ && (stray_->isInside || dump_->size == 0) &&
      (text == "}" || text.starts_with("# End machine code")))
    refuse(*stray_);

  const bool isBetween = place_ == Place::BetweenFunctions;
  const bool isBroken =
      (std::exchange(followsCode_, false) && breaksOff(lastCodeLine())) ||
      (isBetween && (text.starts_with("define ") || text.starts_with("; ModuleID = ") ||
                     contains(text, "# Machine code for ") ||
                     (dump_->size == 0 && contains(text, "define ") && text.ends_with('{'))));
  if (!isBroken &&
      (isMessage(text) || isMessage(trimFront(line)) || (isBetween && text.starts_with(';'))))
    return;
  if (!stray_) {
    stray_ = strayHere(text);
    stray_->isInside = isInFunction() || !attributes_.empty() ||
                       (place_ == Place::Loop && !endsBlock(lastCodeLine()));
    stray_->mayBeWrapped = widths_.overflows(text.substr(0, text.find(' ')));
  }
  stray_->isInside |= isBroken;
}

bool Scanner::readBanner(std::string_view line) {
  const std::optional<std::size_t> start = findBanner(line);
  if (!start)
    return false;
  if (stray_ && stray_->isInside)
    refuse(*stray_);
  const std::string_view prefix = line.substr(0, *start);
  const std::string_view text = line.substr(*start);
  std::string_view rest = text;
  std::optional<Banner> banner = takeBanner(rest);
  if (isInFunction() || (banner && contains(rest, "*** IR ")))
    throw trace::Error(fmt::format(
        "at {} one dump starts inside another, as when several threads or compilers write at "
        "once. Build with -j1, and give rustc -C codegen-units=1",
        here()));
  endDump();
  if (!banner) {
    // The last line of a log may be cut short. If more follows, it was wrapped.
    stray_ = {here(), std::string(text.substr(0, headSize)), true};
    return true;
  }
  // A banner may follow a line that was left open, and its `; ` may be the prefix's.
  candidates_ = {std::string(prefix), prefix_, "",
                 std::string(line.substr(0, line.find("*** IR ")))};
  onBanner_();
  sawBanner_ = true;
  const Kind kind = banner->kind;
  dump_ = {.banner = std::move(*banner),
           .mayBeOfAnotherRun = std::exchange(fileMayStartRun_, false)};
  if (kind != Kind::Start && kind != Kind::Before && kind != Kind::After) {
    // With -print-module-scope, the module follows even a loop that is gone.
    place_ = kind == Kind::Invalidated && !dump_->banner.ofChanges ? Place::BetweenFunctions
                                                                   : Place::Outside;
    return true;
  }
  place_ = Place::BetweenFunctions;
  if (!rest.empty() && !readCode(rest))
    readOther(rest, rest);
  return true;
}

bool Scanner::readBetweenFunctions(std::string_view line) {
  Dump& dump = *dump_;
  const bool empty = !dump.module && dump.functions.empty();
  if (dropFront(line, "; ModuleID = '")) {
    if (!empty) // It is the tool's output.
      place_ = Place::Outside;
    else if (dropBack(line, "'"))
      dump.module = line;
    return empty && dump.module;
  }
  if (line.starts_with("; Function Attrs: ")) {
    attributes_ = std::string(line) + '\n';
  } else if (line.starts_with("define ") && line.ends_with('{')) {
    std::string name = symbolOf(line);
    if (!names_.insert(name).second) { // It is a printer's.
      place_ = Place::Outside;
      return false;
    }
    dump.functions.push_back(
        {std::move(name), trace::Language::Ir, std::exchange(attributes_, {})});
    appendLine(dump.functions.back().text, line);
    place_ = Place::Function;
  } else if (std::string_view name = line;
             dropFront(name, "# Machine code for function ") && contains(name, ":")) {
    dump.functions.push_back({std::string(name.substr(0, name.rfind(':'))), trace::Language::Mir});
    appendLine(dump.functions.back().text, line);
    place_ = Place::MachineFunction;
  } else if (empty && (line == "; Preheader:" || line == "; Loop:")) {
    appendLine(dump.loop, line);
    place_ = Place::Loop;
  } else if (isGlobalLine(line)) {
    appendLine(dump.globals.append(std::exchange(attributes_, {})), line);
  } else if (empty && (line.starts_with("+  ") || line.starts_with("-  "))) {
    throw trace::Error("it was written by -print-changed=diff or cdiff, which leave out the "
                       "functions' signatures. Use -print-changed alone");
  } else {
    return line == "Printing <null> Function" || line.starts_with("(loop: ") ||
           line.starts_with("(function: ");
  }
  return true;
}

/// A loop has no mark at its end, but goes on after a block only with a heading or a label that
/// lists predecessors.
bool Scanner::readInLoop(std::string_view line, bool isIndented) {
  if (opensCode(line) && line != "; Loop:" && endsBlock(lastCodeLine())) {
    place_ = Place::Outside; // It is a printer's, or the tool's output.
    return false;
  }
  if (line == "; Loop:" || line == "; Exit blocks") {
    appendLine(dump_->loop, line);
    return true;
  }
  const bool isBetweenBlocks = stray_ ? !stray_->isInside : endsBlock(lastCodeLine());
  if (isBetweenBlocks && !(isLabel(line) && contains(line, "; ")))
    return false;
  return readInBody(dump_->loop, line, isIndented);
}

bool Scanner::readInBody(std::string& text, std::string_view line, bool isIndented) {
  const std::optional<std::size_t> indent = indentOfInstruction(line);
  if (indent ? keepsIndents_ && !isIndented : !isLabel(line))
    return false;
  keepsIndents_ |= indent && isIndented;
  appendLine(text, line, indent.value_or(0));
  return true;
}

bool Scanner::readInMachineFunction(std::string_view line) {
  std::string& text = dump_->functions.back().text;
  std::string_view code = trimFront(line);
  const bool hasSlot = takeSlotIndex(code);
  const std::size_t blanks = (hasSlot ? code : line).size() - trimFront(code).size();
  code = trimFront(code);
  if (code.starts_with("# End machine code for function")) {
    appendLine(text, code);
    endFunction();
    return true;
  }
  std::optional<std::size_t> indent = indentOfMachineNote(code);
  // Only notes on a function come before its first block.
  inBlocks_ |= indent && code.starts_with("bb.");
  if (code.starts_with("%bb.") && inBlocks_)
    return false;
  if (!indent) {
    indent = inBundle_ ? 4 : 2;
    if (!inBlocks_ || (keepsIndents_ && blanks == 0 && !hasSlot) ||
        !isMachineInstruction(code, hasSlot || line.starts_with('\t') || blanks == indent))
      return false;
  }
  keepsIndents_ |= indent != 0 && blanks != 0;
  inBundle_ = code != "}" && (inBundle_ || code.ends_with(" {"));
  appendLine(text, code, *indent);
  return true;
}

void Scanner::endFunction() {
  const bool single = dump_->functions.back().language == trace::Language::Mir ||
                      dump_->banner.scope == trace::Scope::Function;
  place_ = single && !dump_->module ? Place::Outside : Place::BetweenFunctions;
}

void Scanner::endDump() {
  if (dump_) {
    dump_->cutOff |= isInFunction();
    onDump_(*dump_);
  }
  dump_.reset();
  attributes_.clear();
  names_.clear();
  stray_.reset();
  keepsIndents_ = inBlocks_ = inBundle_ = false;
  place_ = Place::Outside;
}

} // namespace irstep::import
