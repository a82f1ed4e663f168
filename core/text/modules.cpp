#include "core/text/modules.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>

namespace irstep::text {
namespace {

struct Line {
  /// With its line end.
  std::string_view text;
  std::uint32_t number = 0;

  [[nodiscard]] std::string_view trimmedRight() const {
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  }
  [[nodiscard]] std::string_view trimmed() const {
    const std::string_view line = trimmedRight();
    return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
  }
  /// After its indentation.
  [[nodiscard]] bool startsWith(std::initializer_list<std::string_view> starts) const {
    const std::string_view line = trimmed();
    return std::ranges::any_of(starts, [&](auto start) { return line.starts_with(start); });
  }
  [[nodiscard]] bool contains(std::string_view part) const {
    return text.find(part) != std::string_view::npos;
  }
  [[nodiscard]] bool isIndented() const { return text.starts_with(' ') || text.starts_with('\t'); }
  [[nodiscard]] bool isBlankOrComment() const { return trimmed().empty() || startsWith({";"}); }
  /// As in `#0` or `!12`.
  [[nodiscard]] bool hasNumberAfter(std::string_view mark) const {
    for (std::size_t at = text.find(mark); at < text.size(); at = text.find(mark, at + 1))
      if (text.substr(at + mark.size(), 1).find_first_of("0123456789") == 0)
        return true;
    return false;
  }
};

void forEachLine(std::string_view text, const auto& visit) {
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    visit(Line{text.substr(0, size), number});
    text.remove_prefix(size);
  }
}

enum Header : std::uint8_t { ModuleId = 1, SourceFile = 2, Triple = 4, Layout = 8 };

/// 0 if it is none.
unsigned headerOf(const Line& line) {
  for (const auto& [start, header] : {std::pair("; ModuleID = ", ModuleId),
                                      {"source_filename ", SourceFile},
                                      {"target triple", Triple},
                                      {"target datalayout", Layout}})
    if (line.startsWith({start}))
      return header;
  return 0;
}

/// LLVM has made a comment of it since version 18, and the recorder does so in its own way.
bool isDumpBanner(const Line& line) {
  return line.startsWith({"*** IR Dump ", "; *** IR Dump ", ";** IR Dump "});
}

/// As in `void @f(`. A shader's NIR has a blank before the bracket, and assembly none before `@`.
bool namesFunction(const Line& line) {
  const std::size_t at = line.text.find(" @");
  const std::size_t end = line.text.find_first_of("( \t", at + 1);
  return at != std::string_view::npos && end != std::string_view::npos && line.text[end] == '(';
}

/// Whether the line starts something of a module, or would but for a slip. Leaving it out could
/// change the program.
bool looksLikeIr(const Line& line) {
  const std::string_view text = line.trimmed();
  if (line.isBlankOrComment() || text.ends_with('?') || text.ends_with('.'))
    return false;
  const bool startsWithName =
      !line.isIndented() && line.startsWith({"@", "!", "^", "%", "$"}) && text.size() > 1 &&
      (std::isalnum(static_cast<unsigned char>(text[1])) != 0 || line.contains(" = "));
  const auto signs = {" = type ", " = comdat ",  " global ",    " constant ",  " = !{",
                      " = !DI",   " distinct !", "triple = \"", "layout = \"", "filename = \""};
  return startsWithName || namesFunction(line) ||
         line.startsWith({"define ", "declare ", "attributes ", "module asm ", "uselistorder",
                          "ret void", "ret i", "ret ptr"}) ||
         (line.hasNumberAfter("#") && line.contains("{")) ||
         (line.startsWith({"target "}) && line.contains("\"")) ||
         (line.contains("=") &&
          std::ranges::any_of(signs, [&](const char* sign) { return line.contains(sign); }));
}

void extend(ModuleText& module, const Line& line) {
  if (module.firstLine == 0) {
    module.firstLine = line.number;
    module.text = line.text;
  }
  module.lastLine = line.number;
  module.text = {module.text.begin(), line.text.end()};
  if (module.function.empty() && line.startsWith({"define "}) && line.contains("@")) {
    const std::string_view head = line.trimmed().substr(line.trimmed().find(' ') + 1);
    module.function = head.substr(0, head.find('(', head.find('@')));
  }
}

/// The name after `;---` or `//---`.
std::optional<std::string_view> partStartedBy(const Line& line) {
  const std::string_view text = line.trimmedRight();
  const std::size_t mark = text.starts_with("//") ? 2 : 1;
  if (text.size() <= mark || !text.substr(mark).starts_with("--- "))
    return std::nullopt;
  return text.substr(text.find_first_not_of(' ', mark + 4));
}

} // namespace

std::vector<ModuleText> splitFileParts(std::string_view text) {
  std::vector<ModuleText> parts;
  if (text.find("split-file") == std::string_view::npos)
    return parts;
  bool isSplit = false;
  forEachLine(text, [&](const Line& line) {
    isSplit |= line.contains("RUN:") && line.contains("split-file");
    if (const auto name = partStartedBy(line))
      parts.push_back({.fileName = *name});
    else if (!parts.empty())
      extend(parts.back(), line);
  });
  std::erase_if(parts, [&](const ModuleText& part) {
    return !isSplit || part.text.empty() ||
           (part.function.empty() && !part.fileName.ends_with(".ll") &&
            !part.fileName.ends_with(".mir"));
  });
  return parts;
}

std::vector<ModuleText> modulesIn(std::string_view text) {
  std::vector<ModuleText> modules = splitFileParts(text);
  if (!modules.empty())
    return modules;
  bool isMarked = false;
  bool startsAsModule = true;
  // Of the last module.
  unsigned headers = 0;
  bool hasEntity = false;
  bool inBody = false;
  // Headers after its code. They are the next module's or its own, and out of place.
  std::vector<Line> late;
  const auto adoptLate = [&] {
    for (const Line& header : std::exchange(late, {})) {
      extend(modules.back(), header);
      headers |= headerOf(header);
    }
  };
  forEachLine(text, [&](const Line& line) {
    const unsigned header = headerOf(line);
    const bool entity = header == 0 && looksLikeIr(line);
    isMarked |= header != 0 || isDumpBanner(line);
    if (modules.empty() && header == 0 && !entity) {
      startsAsModule &= line.isBlankOrComment() && !isDumpBanner(line);
      return;
    }
    if (modules.empty() || (hasEntity && (header & (headers | ModuleId)) != 0)) {
      modules.emplace_back();
      headers = 0;
      hasEntity = inBody = false;
    }
    if (header != 0) {
      late.push_back(line);
      if (!hasEntity)
        adoptLate();
      return;
    }
    const bool continues = hasEntity && modules.back().lastLine + 1 == line.number &&
                           (line.isIndented() || line.startsWith({"]", "}"}));
    if (entity || (late.empty() && (inBody || continues))) {
      adoptLate();
      extend(modules.back(), line);
    }
    hasEntity |= entity;
    if (entity && !inBody && (line.startsWith({"define "}) || line.trimmed().ends_with('{')))
      inBody = !line.trimmed().ends_with('}');
    else if (line.startsWith({"}"}))
      inBody = false;
  });
  adoptLate();
  // Text beside the IR is then more likely a slip than something to leave out.
  if (!isMarked || (modules.size() == 1 && (startsAsModule || !hasEntity)))
    modules.clear();
  return modules;
}

bool isExcerpt(std::string_view text) {
  unsigned headers = 0;
  int entities = 0;
  bool isTest = false;
  bool usesNumbered = false;
  bool definesNumbered = false;
  forEachLine(text, [&](const Line& line) {
    headers |= headerOf(line);
    if (line.isBlankOrComment()) {
      isTest |= line.contains("RUN:");
      return;
    }
    entities += line.startsWith({"define ", "declare ", "@"}) ? 1 : 0;
    definesNumbered |= line.startsWith({"attributes #", "!"});
    usesNumbered |= line.hasNumberAfter(" #") || line.hasNumberAfter(" !");
  });
  if (isTest || (headers & (ModuleId | SourceFile)) != 0)
    return false;
  // People put a `target` line above the function that they quote.
  return headers == 0 || entities == 1 || (usesNumbered && !definesNumbered);
}

bool liesOutsideFirst(const std::vector<ModuleText>& modules, std::uint32_t line) {
  return !modules.empty() && line != 0 &&
         (line < modules.front().firstLine || line > modules.front().lastLine);
}

} // namespace irstep::text
