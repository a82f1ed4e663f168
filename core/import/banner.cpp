#include "core/import/banner.h"

#include "core/import/pass_names.h"
#include "core/import/text.h"
#include "core/text/pass_traits.h"

#include <utility>

namespace irstep::import {
namespace {

using Kind = Banner::Kind;
using trace::Scope;

void readUnit(std::string_view unit, Banner& banner) {
  if (unit == "[module]") {
    banner.scope = Scope::Module;
  } else if (unit.starts_with('(') && unit.ends_with(')')) {
    banner.scope = Scope::CallGraphScc;
    for (unit = unit.substr(1, unit.size() - 2); !unit.empty();)
      banner.functions.emplace_back(takeUntil(unit, ", "));
  } else if (dropFront(unit, "loop %")) {
    banner.scope = Scope::Loop;
    banner.loop = takeUntil(unit, " in function ");
    banner.functions.emplace_back(unit);
  } else if (contains(unit, "oop at depth ") || unit == "<unnamed loop>") {
    banner.scope = Scope::Loop;
    takeUntil(unit, "containing: %");
    banner.loop = takeUntil(unit, "<header>");
  } else if (traits::loopTitles.has(banner.pass)) {
    banner.scope = Scope::Loop;
    banner.loop = unit;
  } else {
    banner.scope = Scope::Function;
    banner.functions.emplace_back(unit);
  }
  if (banner.loop == "<unnamed loop>" || std::ranges::all_of(banner.loop, isDigit))
    banner.loop.clear();
}

/// A description has spaces, which a class has only among its template arguments.
bool isDescription(std::string_view pass) {
  return contains(pass.substr(0, pass.find('<')), " ") && !pass.starts_with("(anonymous");
}

void readPass(std::string_view pass, Banner& banner) {
  std::string_view numbered = pass;
  if (takeNumber(numbered) && dropFront(numbered, "-"))
    pass = numbered;
  if (const std::size_t open = pass.rfind(" ("); open != none && pass.ends_with(')')) {
    const std::string_view argument = pass.substr(open + 2, pass.size() - open - 3);
    if (std::ranges::all_of(argument, isNameCharacter)) {
      banner.argument = argument;
      pass = pass.substr(0, open);
    }
  }
  banner.pass = pass;
}

/// Where the unit starts. A description may have ` on ` in it too.
std::size_t findUnit(std::string_view text, bool mayBeDescription) {
  if (const std::size_t afterName = text.find(") on "); afterName != none)
    return afterName + 1;
  const std::size_t first = text.find(" on ");
  if (first == none || !isDescription(text.substr(0, first)))
    return first;
  return mayBeDescription ? text.rfind(" on ") : none;
}

/// Whether the text has a comment that starts with a word in capitals and a colon.
bool hasDirective(std::string_view text) {
  for (std::size_t at = 0; (at = text.find_first_of(";#/")) != none;) {
    const bool isComment = text[at] != '/' || text.substr(at).starts_with("//");
    text = trimFront(text.substr(at), ";#/ \t");
    const std::string_view rest = trimFront(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    if (isComment && rest.starts_with(':') && isLetter(text[0]))
      return true;
  }
  return false;
}

} // namespace

std::optional<std::size_t> findBanner(std::string_view line) {
  const std::size_t stars = line.find("*** IR ");
  if (stars == none)
    return std::nullopt;
  std::string_view before = line.substr(0, stars);
  std::string_view after = line.substr(stars);
  takeUntil(after, "IR ");
  if (!after.starts_with("Dump ") && !after.starts_with("Pass ") && !after.starts_with("Deleted "))
    return std::nullopt;
  if (!dropBack(before, "; ") && contains(after, " ***:"))
    dropBack(before, "# ");
  if (std::ranges::count(before, '"') % 2 != 0 || before.ends_with('\'') || hasDirective(before))
    return std::nullopt;
  return before.size();
}

std::optional<Banner> takeBanner(std::string_view& line) {
  std::string_view rest = line;
  const bool machine = dropFront(rest, "# ");
  const bool commented = dropFront(rest, "; ");
  if (!dropFront(rest, "*** IR ") || !contains(rest, " ***"))
    return std::nullopt;
  std::string_view text = takeUntil(rest, " ***");
  Banner banner;
  if (text.starts_with("Dump At Start")) {
    line = {};
    return Banner{.scope = Scope::Module, .ofChanges = true};
  }
  if (dropFront(text, "Dump Before ")) {
    banner.kind = Kind::Before;
  } else if (dropFront(text, "Dump After ")) {
    banner.kind = Kind::After;
    if (dropBack(text, " omitted because no change"))
      banner.kind = Kind::Unchanged;
    else if (dropBack(text, " filtered out"))
      banner.kind = Kind::FilteredOut;
    else if (dropBack(text, " (invalidated)"))
      banner.kind = Kind::Invalidated;
    banner.ofChanges = banner.kind == Kind::Unchanged || banner.kind == Kind::FilteredOut;
  } else if (dropFront(text, "Pass ")) {
    banner.kind = dropBack(text, " invalidated") ? Kind::Invalidated : Kind::Ignored;
    banner.ofChanges = true;
  } else if (dropFront(text, "Deleted After ")) {
    banner.kind = Kind::FilteredOut; // What LLVM says of a function that the filter hides.
  } else {
    return std::nullopt;
  }

  const std::size_t unit = machine ? none : findUnit(text, banner.ofChanges);
  readPass(text.substr(0, unit), banner);
  banner.legacy = !banner.argument.empty() || isDescription(banner.pass) ||
                  (unit == none && banner.kind != Kind::Invalidated);
  if (unit != none) {
    readUnit(text.substr(unit + 4), banner);
    // The versions that name a loop's function write every other banner as a comment.
    banner.ofChanges |=
        banner.legacy || (!commented && banner.scope == Scope::Loop && !banner.functions.empty());
  }
  banner.ofEveryRun = commented || machine;
  dropFront(rest, ":");
  if (dropFront(rest, " (function: ") && dropBack(rest, ")")) {
    banner.scope = Scope::Function;
    banner.functions = {std::string(std::exchange(rest, {}))};
  } else if (rest.starts_with(" (loop: ")) {
    banner.scope = Scope::Loop;
  }
  line = rest;
  return banner;
}

} // namespace irstep::import
