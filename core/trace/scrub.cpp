#include "core/trace/scrub.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <map>
#include <optional>

namespace irstep::trace {
namespace {

namespace fs = std::filesystem;

constexpr auto npos = std::string_view::npos;

/// LLVM writes a quote within a string as `\22`, so a string ends at the next quote.
std::string unescaped(std::string_view literal) {
  std::string text;
  for (std::size_t at = 0; at < literal.size(); ++at) {
    unsigned char code = 0;
    const std::string_view digits = literal.substr(at + 1, 2);
    if (literal[at] == '\\' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), code, 16).ptr == digits.end()) {
      text += char(code);
      at += 2;
    } else {
      text += literal[at];
      at += literal.substr(at).starts_with("\\\\") ? 1 : 0;
    }
  }
  return text;
}

std::string escaped(std::string_view text) {
  std::string literal;
  for (const unsigned char each : text)
    if (each == '\\')
      literal += "\\\\";
    else if (each == '"' || each < ' ' || each > '~')
      literal += fmt::format("\\{:02X}", each);
    else
      literal += char(each);
  return literal;
}

/// Such as `!DIFile(filename: "f.c", directory: "/src")`.
struct Node {
  struct Field {
    std::string_view name;
    /// As it is written.
    std::string value;
  };
  std::string_view kind;
  std::vector<Field> fields;

  [[nodiscard]] std::optional<std::string> string(std::string_view name) const {
    const auto found = std::ranges::find(fields, name, &Field::name);
    if (found == fields.end() || !found->value.starts_with('"'))
      return {};
    return unescaped(std::string_view(found->value).substr(1, found->value.size() - 2));
  }
  void set(std::string_view name, std::string_view text) {
    if (const auto found = std::ranges::find(fields, name, &Field::name); found != fields.end())
      found->value = '"' + escaped(text) + '"';
  }
  void drop(std::initializer_list<std::string_view> names) {
    std::erase_if(fields,
                  [&](const Field& field) { return std::ranges::count(names, field.name); });
  }
  [[nodiscard]] fs::path path() const {
    return (fs::path(string("directory").value_or("")) / string("filename").value_or(""))
        .lexically_normal();
  }
};

/// Reads the node that `rest` starts with, if it is of a kind that can tell of the source.
std::optional<Node> takeNode(std::string_view& rest) {
  constexpr std::string_view kinds[] = {"!DIFile(", "!DICompileUnit(", "!DIMacro(", "!DIModule("};
  const auto* kind = std::ranges::find_if(kinds, [&](auto each) { return rest.starts_with(each); });
  if (kind == std::end(kinds))
    return {};
  Node node{*kind};
  for (std::size_t at = kind->size();;) {
    at = rest.find_first_not_of(", \t\r\n", at);
    if (at != npos && rest[at] == ')') {
      rest.remove_prefix(at + 1);
      return node;
    }
    const std::size_t colon = rest.find_first_of(":\n", at);
    const std::size_t value = colon == npos ? npos : rest.find_first_not_of(" \t\r\n", colon + 1);
    if (value == npos || rest[colon] != ':')
      return {};
    const bool isString = rest[value] == '"';
    const std::size_t last = rest.find_first_of(isString ? "\"" : ",()\n", value + 1);
    if (last == npos || rest[last] == '(')
      return {};
    const std::size_t end = last + (isString ? 1 : 0);
    node.fields.push_back(
        {rest.substr(at, colon - at), std::string(rest.substr(value, end - value))});
    at = end;
  }
}

std::string_view lastPartOf(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

/// Reads the line that names the module or its source, if `rest` starts with one.
std::optional<std::pair<std::string_view, std::string>> takeHeading(std::string_view& rest) {
  for (const std::string_view start : {"source_filename = \"", "; ModuleID = '"})
    if (rest.starts_with(start)) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      // The comment does not escape its quotes.
      const std::size_t end =
          start.front() == ';' ? line.rfind('\'') : line.find('"', start.size());
      if (end == npos || end < start.size())
        return {};
      rest.remove_prefix(end + 1);
      return {{start, unescaped(line.substr(start.size(), end - start.size()))}};
    }
  return {};
}

/// Lets `change` alter each node, and cuts the module's own name down to its last part. The folder
/// of that name goes into `folders`.
std::string rewrite(std::string_view rest, const std::function<void(Node&)>& change,
                    Folders* folders = nullptr) {
  std::string result;
  while (!rest.empty()) {
    if (std::optional<Node> node = takeNode(rest)) {
      change(*node);
      result += node->kind;
      for (const Node::Field& field : node->fields)
        result +=
            fmt::format("{}{}: {}", result.ends_with('(') ? "" : ", ", field.name, field.value);
      result += ')';
    } else if (const auto heading = takeHeading(rest)) {
      const auto& [start, path] = *heading;
      if (folders)
        folders->insert(fs::path(path).parent_path());
      result += fmt::format("{}{}{}", start, escaped(lastPartOf(path)), start.back());
    } else {
      // A quote in a comment need not be closed.
      const std::size_t end = rest.front() == '"' ? rest.find_first_of("\"\n", 1) : 0;
      const std::size_t next = end == npos ? npos : rest.find_first_of("!\"s;", end + 1);
      result += rest.substr(0, next);
      rest.remove_prefix(std::min(next, rest.size()));
    }
  }
  return result;
}

void dropBuildDetails(Node& node) {
  if (node.kind == "!DICompileUnit(")
    node.drop({"flags", "splitDebugFilename", "sysroot"});
  if (node.kind == "!DIModule(")
    node.drop({"configMacros", "includePath", "apinotes"});
  if (node.kind == "!DIMacro(") {
    node.set("name", "MACRO");
    node.drop({"value"});
  }
}

void rename(Node& file, std::string_view name) {
  file.set("filename", name);
  file.set("directory", "");
  file.drop({"source"});
}

std::string masked(std::string_view text, const Folders& folders) {
  // Each spelling with the size that it stands for. A folder comes ahead of its parent.
  std::map<std::string, std::size_t, std::greater<>> spellings;
  for (std::string folder : folders) {
    folder.erase(folder.find_last_not_of('/') + 1);
    if (folder.starts_with('/') && !isOfSystem(folder))
      spellings[folder] = spellings[escaped(folder)] = folder.size();
  }
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    const auto found = std::ranges::find_if(spellings, [&](const auto& each) {
      const std::size_t size = each.first.size();
      return rest.starts_with(each.first) &&
             (rest.size() == size || std::string_view("/\"'\\ \n:").find(rest[size]) != npos);
    });
    const std::size_t size =
        found == spellings.end() ? std::min(rest.find('/', 1), rest.size()) : found->first.size();
    if (found == spellings.end())
      result += rest.substr(0, size);
    else
      result.append(found->second, '_');
    rest.remove_prefix(size);
  }
  return result;
}

} // namespace

bool isOfSystem(std::string_view path) {
  const std::string folder = std::string(path) + '/';
  return std::ranges::any_of(
      std::array{"/usr/include/", "/usr/lib/", "/usr/local/include/", "/usr/bin/", "/opt/rocm"},
      [&](const char* start) { return folder.starts_with(start); });
}

Folders foldersIn(std::string_view code) {
  Folders folders;
  const auto note = [&](const Node& node) {
    if (node.kind == "!DIFile(")
      folders.insert({node.string("directory").value_or(""), node.path().parent_path()});
  };
  rewrite(code, note, &folders);
  std::erase_if(folders, [](const std::string& folder) { return !folder.starts_with('/'); });
  return folders;
}

std::string withoutSource(std::string_view text, const Folders& folders) {
  const auto change = [](Node& node) {
    dropBuildDetails(node);
    if (node.kind == "!DIFile(")
      rename(node, lastPartOf(node.string("filename").value_or("")));
  };
  return masked(rewrite(text, change), folders);
}

std::string withoutSource(std::string_view code) {
  return withoutSource(code, foldersIn(code));
}

SeparatedSource separateSource(std::string_view ir, const fs::path& home) {
  std::map<fs::path, std::string> names;
  std::set<std::string> taken;
  const auto nameOf = [&](const fs::path& path) {
    const fs::path inner = path.lexically_relative(home);
    const bool isAtHome = !inner.empty() && *inner.begin() != "..";
    fs::path name = isAtHome ? inner : isOfSystem(path.string()) ? path : path.filename();
    for (int number = 2; !taken.insert(name).second; ++number)
      name = fs::path(std::to_string(number)) / path.filename();
    return name.string();
  };
  SeparatedSource result;
  std::set<std::string> kept;
  result.ir = rewrite(ir, [&](Node& node) {
    dropBuildDetails(node);
    if (node.kind != "!DIFile(")
      return;
    const auto [entry, isNew] = names.try_emplace(node.path());
    if (isNew)
      entry->second = nameOf(entry->first);
    if (const auto text = node.string("source"); text && kept.insert(entry->second).second)
      result.files.push_back({entry->second, *text});
    rename(node, entry->second);
  });
  return result;
}

} // namespace irstep::trace
