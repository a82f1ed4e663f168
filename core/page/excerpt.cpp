#include "core/page/excerpt.h"

#include "core/text/encoding.h"

#include <filesystem>
#include <ranges>
#include <utility>

namespace irstep::page {

Excerpts::Excerpts(const trace::Trace& trace, std::span<const trace::SourceFile> given)
    : locator_(trace) {
  for (const auto files : {given, trace.sources()})
    for (const trace::SourceFile& file : files)
      texts_.emplace(file.path, file.text);
}

const Excerpts::File& Excerpts::fileAt(std::uint32_t index) {
  File& file = files_[index];
  if (!file.lines.empty())
    return file;
  const diff::SourceFile& named = locator_.files()[index];
  const std::string path = (std::filesystem::path(named.directory) / named.name).lexically_normal();
  if (const auto known = texts_.find(path); known != texts_.end())
    file.text = text::cleanText(known->second);
  else if (named.text)
    file.text = text::cleanText(*named.text);
  for (const auto line : std::views::split(file.text, '\n'))
    file.lines.emplace_back(line.begin(), line.end());
  return file;
}

std::vector<int> Excerpts::place(trace::UnitId unit, const trace::Snapshot& state) {
  std::vector<int> places;
  for (const diff::Location& location : locator_.locate(unit, state)) {
    int& place = places.emplace_back(none);
    if (location.empty())
      continue;
    const diff::Frame& own = location.back();
    const File& file = fileAt(own.file);
    // Assembly without comments does not tell what was inlined, so it adds no line.
    if (const auto known = indexes_.find({own.file, own.line}); known != indexes_.end()) {
      place = known->second;
    } else if (state.language != trace::Language::Assembly && own.line != 0 &&
               own.line <= file.lines.size()) {
      const std::string& name = locator_.files()[own.file].name;
      place = indexes_[{own.file, own.line}] = int(lines_.size());
      lines_.push_back(
          {name.substr(name.find_last_of("/\\") + 1), own.line, file.lines[own.line - 1]});
    }
  }
  return places;
}

std::vector<Excerpts::Line> Excerpts::takeLines() {
  indexes_.clear();
  return std::exchange(lines_, {});
}

} // namespace irstep::page
