#include "core/import/scanner.h"

#include "core/import/text.h"
#include "core/trace/container.h"

#include <fmt/core.h>

#include <utility>

namespace irstep::import {
namespace {

using Kind = Banner::Kind;

constexpr std::size_t largestDump = std::size_t(512) << 20;
constexpr std::size_t headSize = 512;

void appendLine(std::string& text, std::string_view line) {
  text.append(line).push_back('\n');
}

void removeColours(std::string_view line, std::string& plain) {
  plain.clear();
  while (!line.empty()) {
    plain += takeUntil(line, "\x1b[");
    line = trimFront(line, "0123456789;?");
    line.remove_prefix(line.empty() ? 0 : 1);
  }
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

bool isLabel(std::string_view line) {
  const std::string_view name = nameAt(line);
  line.remove_prefix(name.size());
  return !name.empty() && dropFront(line, ":") &&
         (line.empty() || trimFront(line).starts_with("; "));
}

/// Build tools indent their lines too, but start them with a capital, a digit or a sign.
bool isBodyLine(std::string_view line) {
  if (!line.starts_with("  "))
    return isLabel(line);
  const std::string_view code = trimFront(line, " ");
  if (code.empty() || line.size() - code.size() == 3)
    return false;
  return (code[0] >= 'a' && code[0] <= 'z') || code[0] == '%' || code[0] == ']' ||
         code.starts_with("#dbg_") || code.starts_with("<badref>");
}

bool isGlobalLine(std::string_view line) {
  for (const std::string_view start : {"declare ", "attributes #", "target datalayout = ",
                                       "target triple = ", "source_filename = ", "module asm "})
    if (line.starts_with(start))
      return true;
  return line.find_first_of("@!%$") == 0 &&
         line.substr(1 + nameAt(line.substr(1)).size()).starts_with(" = ");
}

/// Without the slot index that some passes have in front of it.
std::string_view machineLine(std::string_view line) {
  std::string_view rest = trimFront(line, "0123456789");
  if (rest.size() != line.size() && !dropFront(rest, "B"))
    return line;
  return dropFront(rest, "\t") ? rest : line;
}

bool isMachineLine(std::string_view line) {
  if (line.starts_with("  "))
    return !line.starts_with("   ") || (line.starts_with("    ") && !contains(line, "Finished "));
  for (const std::string_view start :
       {"bb.", "; predecessors: ", "Function Live Ins:", "Frame Obj",
        "Jump Tables:", "%jump-table.", "Constant Pool:", "save/restore points", "save points",
        "restore points", "%bb."})
    if (line.starts_with(start))
      return true;
  return false;
}

std::string_view kindOfBinary(std::string_view head) {
  if (head.starts_with(trace::magic))
    return "it is a trace already";
  if (head.starts_with("BC\xc0\xde"))
    return "it is bitcode";
  if (head.starts_with("\x1f\x8b") || head.starts_with("\x28\xb5\x2f\xfd") ||
      head.starts_with("\xfd\x37zXZ"))
    return "it is compressed. Unpack it, or pipe it in and give - as the log";
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"))
    return "it is UTF-16 text. Save it as UTF-8";
  return contains(head, {"\0", 1}) ? "it is not text" : "";
}

} // namespace

void Scanner::feed(std::string_view bytes) {
  if (head_.size() < headSize) {
    head_ += bytes.substr(0, headSize - head_.size());
    if (head_.size() == headSize && !kindOfBinary(head_).empty())
      throw trace::Error(whyNoLog());
  }
  for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
    if (partialLine_.empty()) {
      readLine(bytes.substr(0, end));
    } else {
      readLine(partialLine_.append(bytes.substr(0, end)));
      partialLine_.clear();
    }
    bytes.remove_prefix(end + 1);
  }
  partialLine_ += bytes;
  if (dumpSize_ + partialLine_.size() > largestDump)
    throw trace::Error(fmt::format("the dump at line {} is larger than the limit of {} MB",
                                   lineNumber_, largestDump >> 20));
}

void Scanner::finish() {
  if (!partialLine_.empty())
    readLine(partialLine_);
  if (!sawBanner_)
    throw trace::Error(whyNoLog());
  if (dump_) {
    // A loop has no mark at its end.
    dump_->cutOff =
        place_ == Place::Loop && (!partialLine_.empty() || !contains(dump_->loop, "; Exit blocks"));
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

void Scanner::readLine(std::string_view line) {
  if (++lineNumber_ == 1)
    dropFront(line, "\xef\xbb\xbf");
  while (dropBack(line, "\r")) {
  }
  if (line.find('\x1b') != std::string_view::npos) {
    removeColours(line, plainLine_);
    line = plainLine_;
  }
  if (line.empty() || readBanner(line))
    return;
  if (line == "Stack dump:" || line.starts_with("PLEASE submit a bug report"))
    endDump();
  bool taken = false;
  if (place_ == Place::BetweenFunctions)
    taken = readBetweenFunctions(line);
  else if (place_ == Place::MachineFunction)
    taken = readInMachineFunction(line);
  else if (place_ != Place::Outside)
    taken = readInFunction(line);
  if (taken) {
    dumpSize_ += line.size();
    return;
  }
  sawCode_ |= line.starts_with("define ") || line.starts_with("body:");
  onOtherLine_(line);
}

bool Scanner::readBanner(std::string_view line) {
  const std::size_t stars = line.find("*** IR ");
  if (stars == std::string_view::npos)
    return false;
  const bool inFunction = place_ == Place::Function || place_ == Place::MachineFunction;
  // A progress bar leaves its line open, and goes back to its start.
  if (const std::size_t back = line.rfind('\r', stars); back != std::string_view::npos)
    line.remove_prefix(back + 1);
  const bool quoted = std::ranges::count(line.substr(0, line.find("*** IR ")), '"') % 2 != 0;
  std::optional<Banner> banner = takeBanner(line);
  if ((inFunction && (banner || (!quoted && contains(line, "*** IR Dump ")))) ||
      (banner && contains(line, "*** IR ")))
    throw trace::Error(fmt::format(
        "at line {} one dump starts inside another, as when several threads or compilers write at "
        "once. Build with -j1, and give rustc -C codegen-units=1",
        lineNumber_));
  if (!banner)
    return false;
  endDump();
  onBanner_();
  sawBanner_ = true;
  const Kind kind = banner->kind;
  dump_ = {.banner = std::move(*banner)};
  if (kind != Kind::Start && kind != Kind::Before && kind != Kind::After) {
    // With -print-module-scope, the module follows even a loop that is gone.
    place_ = kind == Kind::Invalidated && !dump_->banner.ofChanges ? Place::BetweenFunctions
                                                                   : Place::Outside;
    return true;
  }
  place_ = Place::BetweenFunctions;
  readBetweenFunctions(line);
  return true;
}

bool Scanner::readBetweenFunctions(std::string_view line) {
  Dump& dump = *dump_;
  const bool empty = !dump.module && dump.functions.empty();
  if (dropFront(line, "; ModuleID = '")) {
    // Otherwise it is the tool's output.
    if (empty && dropBack(line, "'"))
      dump.module = line;
    else
      place_ = Place::Outside;
    return place_ != Place::Outside;
  }
  if (line.starts_with("; Function Attrs: ")) {
    attributes_ = std::string(line) + '\n';
  } else if (line.starts_with("define ") && line.ends_with('{')) {
    dump.functions.push_back({symbolOf(line), trace::Language::Ir, std::exchange(attributes_, {})});
    appendLine(dump.functions.back().text, line);
    place_ = Place::Function;
  } else if (std::string_view name = line; dropFront(name, "# Machine code for function ")) {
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
    return line == "Printing <null> Function" || line.starts_with(" (loop: ") ||
           line.starts_with(" (function: ");
  }
  return true;
}

bool Scanner::readInFunction(std::string_view line) {
  if (place_ == Place::Loop) {
    if (line.starts_with("; ModuleID = ") || line.starts_with('\t'))
      place_ = Place::Outside;
    const bool taken = line == "; Loop:" || line == "; Exit blocks" || isBodyLine(line);
    if (taken)
      appendLine(dump_->loop, line);
    return taken;
  }
  if (line != "}" && !isBodyLine(line))
    return false;
  appendLine(dump_->functions.back().text, line);
  if (line == "}")
    endFunction();
  return true;
}

bool Scanner::readInMachineFunction(std::string_view line) {
  line = machineLine(line);
  const bool ends = line.starts_with("# End machine code for function ");
  if (!ends && !isMachineLine(line))
    return false;
  appendLine(dump_->functions.back().text, line);
  if (ends)
    endFunction();
  return true;
}

void Scanner::endFunction() {
  const bool single = dump_->functions.back().language == trace::Language::Mir ||
                      dump_->banner.scope == trace::Scope::Function;
  place_ = single && !dump_->module ? Place::Outside : Place::BetweenFunctions;
}

void Scanner::endDump() {
  if (dump_) {
    dump_->cutOff |= place_ == Place::Function || place_ == Place::MachineFunction;
    onDump_(*dump_);
  }
  dump_.reset();
  attributes_.clear();
  dumpSize_ = 0;
  place_ = Place::Outside;
}

} // namespace irstep::import
