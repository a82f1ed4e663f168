#include "core/trace/modules.h"

#include <algorithm>
#include <optional>

namespace irstep::trace {
namespace {

struct Line {
  /// With its line end.
  std::string_view text;
  std::uint32_t number = 0;

  [[nodiscard]] std::string_view trimmedRight() const {
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  }
  [[nodiscard]] bool startsWith(std::initializer_list<std::string_view> starts) const {
    return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
  }
  [[nodiscard]] bool contains(std::string_view part) const {
    return text.find(part) != std::string_view::npos;
  }
};

void forEachLine(std::string_view text, const auto& visit) {
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    visit(Line{text.substr(0, size), number});
    text.remove_prefix(size);
  }
}

bool isHeader(const Line& line) {
  return line.startsWith(
      {"; ModuleID = ", "source_filename ", "target triple", "target datalayout"});
}

bool startsEntity(const Line& line) {
  return line.startsWith({"define ", "declare ", "attributes #", "module asm ", "uselistorder"}) ||
         (line.startsWith({"@", "!", "^"}) && line.contains(" = ")) ||
         (line.startsWith({"%"}) && line.contains(" = type ")) ||
         (line.startsWith({"$"}) && line.contains(" = comdat "));
}

void extend(ModuleText& module, const Line& line) {
  if (module.firstLine == 0) {
    module.firstLine = line.number;
    module.text = line.text;
  }
  module.lastLine = line.number;
  module.text = {module.text.begin(), line.text.end()};
  if (module.function.empty() && line.startsWith({"define "}) && line.contains("@")) {
    const std::string_view head = line.trimmedRight().substr(line.text.find(' ') + 1);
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
  bool hasHeader = false;
  bool hasEntity = false;
  bool inBody = false;
  forEachLine(text, [&](const Line& line) {
    const bool header = isHeader(line);
    const bool entity = startsEntity(line);
    if (modules.empty() ? header || entity : header && hasEntity) {
      modules.emplace_back();
      hasEntity = inBody = false;
    }
    const bool continues = hasEntity && modules.back().lastLine + 1 == line.number &&
                           line.startsWith({" ", "\t", "]", "}"});
    if (header || entity || inBody || continues)
      extend(modules.back(), line);
    hasHeader |= header;
    hasEntity |= entity;
    if (line.startsWith({"define "}))
      inBody = !line.trimmedRight().ends_with('}');
    else if (line.startsWith({"}"}))
      inBody = false;
  });
  // With no header, text beside the IR is more likely a slip than something to leave out.
  if (!hasHeader || (modules.size() == 1 && !hasEntity))
    modules.clear();
  return modules;
}

bool liesOutsideFirst(const std::vector<ModuleText>& modules, std::uint32_t line) {
  return !modules.empty() && line != 0 &&
         (line < modules.front().firstLine || line > modules.front().lastLine);
}

} // namespace irstep::trace
