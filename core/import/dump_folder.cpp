#include "core/import/dump_folder.h"

#include "core/import/pass_names.h"
#include "core/import/text.h"
#include "core/trace/model.h"

#include <fmt/core.h>

#include <chrono>
#include <map>
#include <tuple>

namespace irstep::import {
namespace {

namespace fs = std::filesystem;

/// From a name such as `5-0af2009d898adbe3-loop-469b05f73d72fe21-LICMPass-after.ll`.
struct Entry {
  enum class Moment : std::uint8_t { Before, After, Invalidated };
  std::string module;
  std::uint32_t number = 0;
  Moment moment = Moment::Before;
  std::string run;
  fs::path path;
  fs::file_time_type time;

  [[nodiscard]] auto order() const { return std::tie(module, number, moment, run); }
};

using Moment = Entry::Moment;

std::optional<Entry> entryOf(const fs::path& path) {
  const std::string whole = path.filename().string();
  std::string_view name = whole;
  const std::optional<std::uint32_t> number = takeNumber(name);
  Moment moment = Moment::Before;
  if (dropBack(name, "-after.ll"))
    moment = Moment::After;
  else if (dropBack(name, "-invalidated.ll"))
    moment = Moment::Invalidated;
  else if (!dropBack(name, "-before.ll"))
    return std::nullopt;
  if (!number || !dropFront(name, "-"))
    return std::nullopt;
  const std::string_view module = takeUntil(name, "-");
  std::error_code problem;
  return Entry{std::string(module), *number, moment,
               std::string(name),   path,    fs::last_write_time(path, problem)};
}

[[noreturn]] void refuse(const Entry& first, const Entry& second, std::string_view reason) {
  throw trace::Error(fmt::format("'{}' and '{}' are from different runs, since {}. Empty the "
                                 "folder, and run the compiler again",
                                 first.path.filename().string(), second.path.filename().string(),
                                 reason));
}

/// A run writes a module's files in the order of their numbers, so a later run shows as a step back
/// after a pause. Copying gives files new times, in the order of their names or in none. Then
/// there are many steps back, or some that follow no pause, and the times tell nothing.
///
/// A step back among few files may be either, and a long pause may be a slow pass. Those are seams.
void checkTimes(std::vector<const Entry*> entries, std::set<fs::path>& afterSeams) {
  constexpr auto startOfCompiler = std::chrono::milliseconds(15);
  constexpr auto longPause = std::chrono::milliseconds(500);
  constexpr std::size_t filesOfRun = 3;
  const std::vector inOrder = entries;
  std::ranges::sort(entries, {}, &Entry::path);
  if (entries != inOrder && std::ranges::is_sorted(entries, {}, &Entry::time))
    return;
  std::ranges::sort(entries, {},
                    [](const Entry* entry) { return std::tie(entry->time, entry->number); });
  std::vector<std::size_t> starts;
  for (std::size_t index = 1; index < entries.size(); ++index) {
    if (entries[index]->number >= entries[index - 1]->number)
      continue;
    if (entries[index]->time < entries[index - 1]->time + startOfCompiler)
      return;
    starts.push_back(index);
  }
  if (!starts.empty() && (starts.size() + 1) * filesOfRun <= entries.size())
    refuse(*entries[starts[0] - 1], *entries[starts[0]],
           "the one with the lower number was written later");
  const auto whole = entries.back()->time - entries.front()->time;
  for (std::size_t index = 1; index < inOrder.size(); ++index) {
    const auto pause = inOrder[index]->time - inOrder[index - 1]->time;
    if (pause <= -startOfCompiler || (pause >= longPause && pause > 10 * (whole - pause)))
      afterSeams.insert(inOrder[index]->path);
  }
}

/// The first word of each parameter of an IR function, which only a pass on more than the function
/// can change.
std::string parameterTypes(std::string_view text) {
  takeUntil(text, "@");
  text.remove_prefix(nameAt(text).size());
  std::string types;
  int depth = 0;
  for (std::string_view line = takeLine(text); !line.empty(); line.remove_prefix(1)) {
    depth += int(startsWithOneOf(line, "({[<")) - int(startsWithOneOf(line, ")}]>"));
    if (depth == 0)
      break;
    if (depth == 1 && startsWithOneOf(line, types.empty() ? "(" : ","))
      types.append(nameAt(trimFront(line.substr(1)))).push_back(',');
  }
  return types;
}

/// LLVM 22 gives the dump after a loop or SCC that is gone the number of the pass before.
void putInOrder(std::vector<Entry>& entries) {
  std::ranges::sort(entries, {}, &Entry::order);
  const auto takesItsNumber = [](const Entry& first, const Entry& second) {
    return second.moment == Moment::Invalidated && first.module == second.module &&
           first.number == second.number &&
           (first.moment != Moment::Before || first.run != second.run);
  };
  if (std::ranges::adjacent_find(entries, takesItsNumber) == entries.end())
    return;
  for (Entry& entry : entries)
    entry.number += entry.moment == Moment::Invalidated ? 1 : 0;
  std::ranges::sort(entries, {}, &Entry::order);
}

} // namespace

DumpFolder listDumps(const fs::path& folder) {
  std::vector<Entry> entries;
  std::error_code problem;
  for (const fs::directory_entry& file : fs::directory_iterator(folder, problem))
    if (std::optional<Entry> entry = entryOf(file.path()); entry && file.is_regular_file())
      entries.push_back(std::move(*entry));
  if (problem)
    throw trace::Error(problem.message());
  if (entries.empty())
    throw trace::Error("it is a folder with no file such as '1-…-after.ll', which "
                       "-ir-dump-directory writes under -print-after-all or -print-before-all");
  putInOrder(entries);

  DumpFolder dumps;
  std::map<std::string_view, std::vector<const Entry*>> byModule;
  const Entry* last = nullptr;
  for (const Entry& entry : entries) {
    if (last && last->module == entry.module) {
      if (last->number == entry.number && last->run != entry.run)
        refuse(*last, entry, "they have the same number");
      dumps.hasEveryPass &= entry.number - last->number <= 1;
    }
    last = &entry;
    // A pass that runs others has its number before theirs, and its result after.
    if (entry.moment == Moment::Before || !runsOthers(entry.run)) {
      dumps.files.push_back(entry.path);
      byModule[entry.module].push_back(&entry);
    }
  }
  for (auto& [module, files] : byModule)
    checkTimes(std::move(files), dumps.afterSeams);
  return dumps;
}

bool Seams::liesBefore(const Dump& dump) {
  const Banner& banner = dump.banner;
  bool isSeam = isWritten_ && !onlyLooksOn(banner.pass);
  isWritten_ = banner.pass.ends_with("BitcodeWriterPass");
  if (dump.module) {
    std::string origin;
    for (std::string_view rest = dump.globals;
         rest.starts_with("source_filename") || rest.starts_with("target ");)
      origin += takeLine(rest);
    isSeam = module_ == dump.module && (isSeam || origin != origin_);
    module_ = dump.module;
    origin_ = std::move(origin);
  }
  for (const Dump::Function& function : dump.functions) {
    if (function.language != trace::Language::Ir)
      continue;
    std::string types = parameterTypes(function.text);
    std::string& known = types_.try_emplace(function.name, types).first->second;
    isSeam |= banner.scope == trace::Scope::Function && known != types;
    known = std::move(types);
  }
  return isSeam;
}

} // namespace irstep::import
