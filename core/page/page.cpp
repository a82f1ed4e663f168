#include "core/page/page.h"

#include "core/diff/diff.h"
#include "core/diff/narrowing.h"
#include "core/diff/relatives.h"
#include "core/diff/rewrites.h"
#include "core/page/command_line.h"
#include "core/page/excerpt.h"
#include "core/trace/scrub.h"
#include "page_generated.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

/// All that comes from the trace goes into one JSON value, which page.js only ever shows as text.
namespace irstep::page {
namespace {

using Json = nlohmann::json;
using trace::StepNumber;
using trace::UnitId;

constexpr std::size_t mostDigits = 9;

std::size_t endOfDigits(std::string_view text, std::size_t at) {
  while (at < text.size() && text[at] >= '0' && text[at] <= '9')
    ++at;
  return at;
}

/// Safe inside a script element. Symbols can hold any bytes: those that are no UTF-8 are replaced.
std::string serialize(const Json& value) {
  std::string text;
  for (const char letter : value.dump(-1, ' ', false, Json::error_handler_t::replace))
    letter == '<' ? text += "\\u003c" : text += letter;
  return text;
}

/// Each distinct line once. Many differ only in their numbers, so a line is stored as the index of
/// its shape and then its own numbers; a shape is the text between the numbers.
class Lines {
public:
  std::int64_t add(const std::string& text) {
    const auto [known, isNew] = numbers_.try_emplace(text, lines.size());
    if (isNew)
      store(text);
    return known->second;
  }

  Json shapes = Json::array();
  Json lines = Json::array();
  std::size_t bytes = 0;

private:
  void store(std::string_view text) {
    std::vector<std::string> parts(1);
    Json line = Json::array({0});
    for (std::size_t at = 0; at < text.size();) {
      const std::size_t end = endOfDigits(text, at);
      if (at > 0 && (text[at - 1] == '%' || text[at - 1] == '!') && end > at &&
          end - at <= mostDigits && text[at] != '0') {
        line.push_back(std::stoi(std::string(text.substr(at, end - at))));
        parts.emplace_back();
        at = end;
      } else {
        parts.back() += text[at++];
      }
    }
    const auto [shape, isNew] = shapeNumbers_.try_emplace(parts, shapes.size());
    if (isNew) {
      shapes.push_back(parts);
      bytes += text.size() + 3 * parts.size();
    }
    line[0] = shape->second;
    bytes += 5 * line.size() + 2;
    lines.push_back(std::move(line));
  }

  std::unordered_map<std::string, std::int64_t> numbers_;
  std::map<std::vector<std::string>, std::size_t> shapeNumbers_;
};

/// How a step renumbered values. One deletion shifts all later numbers, and with this the lines
/// that hold them need not be stored again. page.js does the same as `apply`.
class Renumbering {
public:
  explicit Renumbering(std::span<const diff::NamePair> names) {
    std::map<int, int> all;
    for (const auto& [before, after] : names)
      if (const auto from = numberOf(before), to = numberOf(after); from && to)
        all[*from] = *to - *from;
    for (const auto& [number, shift] : all)
      if (shift != shifts.rbegin()->second)
        shifts[number] = shift;
  }

  /// Shifts each number that follows `%` or starts the line.
  [[nodiscard]] std::string apply(std::string_view text) const {
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
      const bool mayStart = at == 0 || text[at - 1] == '%';
      const std::size_t end = mayStart ? endOfDigits(text, at) : at;
      if (end == at || end - at > mostDigits) {
        result += text[at++];
        continue;
      }
      const int number = std::stoi(std::string(text.substr(at, end - at)));
      result += std::to_string(number + std::prev(shifts.upper_bound(number))->second);
      at = end;
    }
    return result;
  }

  /// What is added to the numbers from each key on.
  std::map<int, int> shifts{{0, 0}};

private:
  static std::optional<int> numberOf(const std::string& name) {
    if (name.size() < 2 || name.size() > mostDigits || name[0] != '%' ||
        endOfDigits(name, 1) != name.size())
      return std::nullopt;
    return std::stoi(name.substr(1));
  }
};

Json spansOf(const std::optional<diff::Cell>& cell) {
  Json spans = Json::array();
  if (cell)
    for (const diff::Span span : cell->spans)
      spans.push_back({span.begin, span.end});
  return spans;
}

/// A diff, with the lines that it leaves out if it is of excerpts.
struct Changes {
  const diff::Diff& diff;
  std::span<const diff::Narrowed::Gap> gaps;
  bool hideDebugInfo = false;

  /// In order, gives `onRow` each row, and `onGap` the number of rows that each gap stands for.
  void visit(const auto& onRow, const auto& onGap) const {
    auto gap = gaps.begin();
    const auto passGap = [&] {
      if (const std::uint32_t rows = gap->lines - (hideDebugInfo ? gap->debugLines : 0))
        onGap(int(rows));
    };
    for (const diff::Row& row : diff.rows) {
      for (; gap != gaps.end() &&
             (row.before ? row.before->line >= gap->at.before : row.after->line >= gap->at.after);
           ++gap)
        passGap();
      onRow(row);
    }
    for (; gap != gaps.end(); ++gap)
      passGap();
  }
};

/// The left side is the state before, so only the right needs its lines. A row is one of:
/// N > 0, that many lines that are only renumbered; -N, an unchanged line that is now line N - 1;
/// or [change, has a left side, the right side's line or -1, left spans, right spans].
Json rowsOf(const Changes& changes, const Renumbering& renumbering, Lines& lines) {
  Json rows = Json::array();
  const auto addRenumbered = [&](int count) {
    if (!rows.empty() && rows.back().is_number() && rows.back() > 0)
      rows.back() = rows.back().get<int>() + count;
    else
      rows.push_back(count);
  };
  const auto addRow = [&](const diff::Row& row) {
    if (row.change != diff::Change::None || !row.before || !row.after) {
      Json made = Json::array({int(row.change), int(row.before.has_value()),
                               row.after ? lines.add(row.after->text) : -1});
      if ((row.before && !row.before->spans.empty()) || (row.after && !row.after->spans.empty()))
        made.insert(made.end(), {spansOf(row.before), spansOf(row.after)});
      rows.push_back(std::move(made));
    } else if (renumbering.apply(row.before->text) != row.after->text) {
      rows.push_back(-lines.add(row.after->text) - 1);
    } else {
      addRenumbered(1);
    }
  };
  changes.visit(addRow, addRenumbered);
  return rows;
}

std::vector<std::string> linesOn(const diff::Diff& diff,
                                 std::optional<diff::Cell> diff::Row::* side) {
  std::vector<std::string> found;
  for (const diff::Row& row : diff.rows)
    if (row.*side)
      found.push_back((row.*side)->text);
  return found;
}

/// A function as the page may show it.
struct State {
  trace::Snapshot code;
  /// For each item, its source line. Empty in a page without source.
  std::vector<int> places;

  [[nodiscard]] int placeOf(const std::optional<diff::Cell>& cell) const {
    return cell && !places.empty() ? places[code.lines[cell->line].item] : Excerpts::none;
  }
};

/// The source line of each row, in runs: a number of rows, and then their line. That is in brackets
/// if only the left side has it, and null if each row keeps the line that it had.
Json placesOf(const Changes& changes, const State& before, const State& after) {
  Json runs = Json::array();
  const auto add = [&](int rows, Json place = nullptr) {
    if (runs.empty() || runs.back() != place) {
      runs.push_back(rows);
      runs.push_back(std::move(place));
    } else {
      runs[runs.size() - 2] = runs[runs.size() - 2].get<int>() + rows;
    }
  };
  const auto addRow = [&](const diff::Row& row) {
    const int left = changes.diff.translated ? Excerpts::none : before.placeOf(row.before);
    const int right = after.placeOf(row.after);
    add(1, right == Excerpts::none && left != Excerpts::none ? Json::array({left}) : Json(right));
  };
  changes.visit(addRow, add);
  return runs;
}

std::map<std::string, std::string, std::less<>> readNotes() {
  std::map<std::string, std::string, std::less<>> notes;
  for (const std::string_view file : noteFiles)
    for (const Json rows = Json::parse(file); const auto& [names, note] : rows.items())
      for (std::size_t at = 0; at < names.size();) {
        const std::size_t end = std::min(names.find(", ", at), names.size());
        notes[names.substr(at, end - at)] = note;
        at = end + 2;
      }
  return notes;
}

trace::Folders privateFoldersOf(const trace::Trace& trace) {
  trace::Folders folders = trace::foldersOf(trace);
  if (trace.units().empty() ||
      (!trace.input().bytes.empty() && trace.input().format != trace::InputFormat::Bitcode))
    return folders;
  // Bitcode and logs tell of their files only through the code.
  diff::Locator locator(trace);
  for (std::size_t index = 0; index < trace.units().size(); ++index)
    if (const auto& revisions = trace.units()[index].revisions; !revisions.empty())
      locator.locate(UnitId(index), trace.snapshot(UnitId(index), revisions.front().step));
  for (const diff::SourceFile& file : locator.files())
    folders.merge(trace::foldersOfFile(file.directory, file.name));
  // Without locations, only the strings of `__FILE__` are left.
  constexpr std::string_view endings[] = {".c",   ".cc", ".cpp", ".cxx", ".h",
                                          ".hpp", ".cl", ".cu",  ".hip", ".rs"};
  const auto& revisions = trace.unit(UnitId::Globals).revisions;
  const StepNumber first = revisions.empty() ? 0 : revisions.front().step;
  for (const trace::Line& line : trace.snapshot(UnitId::Globals, first).lines)
    if (const std::size_t at = line.text.find(" c\"/"); at != std::string::npos) {
      const std::size_t end = std::min(line.text.find("\\00", at), line.text.find('"', at + 3));
      const std::string path = line.text.substr(at + 3, end - at - 3);
      if (std::ranges::any_of(endings, [&](auto ending) { return path.ends_with(ending); }))
        folders.merge(trace::foldersIn(fmt::format("source_filename = \"{}\"", path)));
    }
  return folders;
}

void setIf(Json& object, const char* key, bool holds, const Json& value = true) {
  if (holds)
    object[key] = value;
}

class Writer {
public:
  Writer(const trace::Trace& trace, const Options& options, std::stop_token stop)
      : trace_(trace), options_(options), stop_(std::move(stop)), excerpts_(trace, options.sources),
        scrubber_(privateFoldersOf(trace), trace::Scrubber::Use::Reading) {
    for (const trace::Decision& decision : trace.decisions())
      decisions_[{decision.step, decision.unit}].push_back(&decision);
  }

  /// The function in which the run failed leads, so that no limit leaves it out.
  [[nodiscard]] std::vector<UnitId> chooseUnits() const {
    if (options_.unit)
      return {*options_.unit};
    std::vector<UnitId> all;
    std::vector<UnitId> notable;
    for (std::size_t index = 1; index < trace_.units().size(); ++index) {
      const auto unit = UnitId(index);
      all.push_back(unit);
      if (std::ranges::any_of(trace_.stepsOf(unit),
                              [&](StepNumber step) { return step != 0 && isNotable(unit, step); }))
        notable.push_back(unit);
    }
    if (const auto failed = std::ranges::find(notable, trace_.steps().back().unit);
        trace_.failure() && failed != notable.end())
      std::rotate(notable.begin(), failed, failed + 1);
    return notable.empty() ? all : notable;
  }

  void addFunction(UnitId unit) {
    Json steps = Json::array();
    Progress progress{{trace_, unit}};
    for (const StepNumber step : trace_.stepsOf(unit))
      if (isNotable(unit, step))
        bytes_ += serialize(steps.emplace_back(stepOf(unit, step, progress))).size();
    if (steps.empty())
      return;
    Json& function =
        functions_.emplace_back(Json{{"name", symbolOf(unit)}, {"steps", std::move(steps)}});
    for (const Excerpts::Line& line : excerpts_.takeLines()) {
      function["source"].push_back(Json::array({line.file, line.number, line.text}));
      ++sourceLines_;
      bytes_ += line.file.size() + line.text.size();
    }
  }

  std::string symbolOf(UnitId unit) { return scrubber_.symbol(trace_.unit(unit).name); }
  [[nodiscard]] std::size_t functions() const { return functions_.size(); }
  [[nodiscard]] std::size_t sourceLines() const { return sourceLines_; }
  [[nodiscard]] std::size_t rewrites() const { return rewrites_; }
  [[nodiscard]] std::size_t rewritesLeftOut() const { return rewritesLeftOut_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_ + lines_.bytes; }

  Json finish(const std::vector<std::string>& leftOut) {
    Json data{{"command", commandLineOf(trace_.command(), trace_.input(), options_.clangFlags)},
              {"llvm", trace_.command().llvmVersion},
              {"leftOut", leftOut},
              {"notes", Json::object()}};
    data["functions"] = std::move(functions_);
    data["shapes"] = std::move(lines_.shapes);
    data["lines"] = std::move(lines_.lines);
    for (const auto& [pass, note] : readNotes())
      if (passes_.contains(pass))
        data["notes"][pass] = note;
    if (const auto& failure = trace_.failure())
      data["failure"] = {{"step", trace_.steps().size() - 1},
                         {"summary", scrubber_.text(failure->summary)},
                         {"message", scrubber_.text(failure->message)}};
    else if (const auto& ending = trace_.ending(); !ending || ending->stopped)
      data["failure"] = {{"summary", "The recording was cut short, so later steps are missing."}};
    else if (!ending->error.empty())
      data["failure"] = {{"summary", scrubber_.text(ending->error)}};
    return data;
  }

private:
  /// How far the page of a function has got.
  struct Progress {
    diff::Narrower narrower;
    /// The state that the page holds by now, if any.
    const trace::Revision* revision = nullptr;
    /// That state and its lines as they are shown, unless the last step did without them.
    std::optional<State> state;
    std::vector<std::string> lines;
  };

  [[nodiscard]] bool isNotable(UnitId unit, StepNumber number) const {
    const trace::Step& step = trace_.steps()[number];
    const trace::Revision* revision = trace_.revisionAt(unit, number);
    const trace::Explanation* twin = trace_.explanation(number, unit);
    return (revision && revision->step == number && revision->changed) || step.failed ||
           step.inserted || step.skipped || (twin && twin->agreement != trace::Agreement::Agrees) ||
           !std::ranges::all_of(decisionsAt(unit, number), &trace::Decision::remark);
  }

  [[nodiscard]] std::span<const trace::Decision* const> decisionsAt(UnitId unit,
                                                                    StepNumber step) const {
    const auto found = decisions_.find({step, unit});
    return found == decisions_.end() ? std::span<const trace::Decision* const>() : found->second;
  }

  Json decisionsOf(UnitId unit, StepNumber step, const trace::Snapshot& before) {
    Json decisions = Json::array();
    std::unordered_map<trace::ItemId, const trace::Item*> items;
    if (!decisionsAt(unit, step).empty())
      for (const trace::Item& item : before.items)
        if (item.id != trace::ItemId::None)
          items[item.id] = &item;
    for (const trace::Decision* decision : decisionsAt(unit, step)) {
      const auto item = items.find(decision->item);
      decisions.push_back(
          {{"rule", decision->rule},
           {"outcome", nameOf(decision->outcome)},
           {"instruction", item == items.end() ? scrubber_.text(decision->instruction)
                                               : before.textOf(*item->second)},
           {"reason", scrubber_.text(decision->reason)}});
      if (decision->remark)
        decisions.back()["remark"] = true;
    }
    return decisions;
  }

  /// Replacements only pair the lines of a diff, and none of their text is shown.
  State scrubbed(const trace::Snapshot& code) {
    State state{scrubber_.state(code)};
    state.code.step = code.step;
    state.code.replacements = code.replacements;
    return state;
  }

  State withPlaces(UnitId unit, State state) {
    if (options_.withSource && unit != UnitId::Globals)
      state.places = excerpts_.place(unit, state.code);
    return state;
  }

  State stateOf(UnitId unit, StepNumber step) {
    return withPlaces(unit, scrubbed(trace_.snapshot(unit, step)));
  }

  Json twinOf(const trace::Explanation& twin, const trace::Snapshot& stock) {
    constexpr std::array agreements{"agrees", "differs", "failed"};
    Json made{{"name", twin.twin},
              {"agreement", agreements.at(std::size_t(twin.agreement))},
              {"note", scrubber_.text(twin.note)}};
    if (twin.agreement != trace::Agreement::Differs)
      return made;
    // Each is [whether the line is ours, the line, its spans].
    const diff::Diff diff =
        diff::compare(stock, scrubber_.state(trace_.resultOf(twin)), {.hideDebugInfo = true});
    for (const diff::Row& row : diff.rows)
      for (const auto* cell : {&row.before, &row.after})
        if (row.change != diff::Change::None && *cell)
          made["lines"].push_back(
              Json::array({cell == &row.after, lines_.add((*cell)->text), spansOf(*cell)}));
    return made;
  }

  /// What steps and rewrites have in common.
  Json describe(const State& earlier, const State& later, const diff::Diff& diff,
                std::span<const diff::Narrowed::Gap> gaps = {}) {
    const trace::Snapshot& before = earlier.code;
    const trace::Snapshot& after = later.code;
    const Changes changes{diff, gaps, options_.hideDebugInfo};
    // Outside IR, the lines of a gap keep their numbers.
    const bool shifts = gaps.empty() || after.language == trace::Language::Ir;
    const Renumbering renumbering(std::span(diff.names).first(shifts ? diff.names.size() : 0));
    Json made{{"rows", rowsOf(changes, renumbering, lines_)}, {"shifts", renumbering.shifts}};
    if (!earlier.places.empty() || !later.places.empty())
      made["places"] = placesOf(changes, earlier, later);
    setIf(made, "language", after.exists && (!before.exists || diff.translated),
          nameOf(after.language));
    const auto& counts = diff.counts;
    setIf(made, "counts", before.exists && after.exists && !diff.translated,
          {counts.linesAdded, counts.linesRemoved, counts.linesChanged, counts.linesMoved});
    setIf(made, "created", !before.exists && after.exists);
    setIf(made, "deleted", before.exists && !after.exists);
    return made;
  }

  /// `state` is what the page will hold after the change before, and is brought up to date.
  Json changeOf(const State& earlier, const State& later, std::vector<std::string>& state,
                std::optional<diff::Relatives> relatives = {}) {
    const diff::Diff diff = diff::compare(
        earlier.code, later.code, {.hideDebugInfo = options_.hideDebugInfo}, std::move(relatives));
    Json made = describe(earlier, later, diff);
    if (const auto start = linesOn(diff, &diff::Row::before); start != state) {
      made["before"] = Json::array();
      for (const std::string& line : start)
        made["before"].push_back(lines_.add(line));
    }
    state = linesOn(diff, &diff::Row::after);
    return made;
  }

  diff::Narrower::Wishes scrubbing() {
    return {.edit = [this](trace::Snapshot& code) { code = scrubbed(code).code; }};
  }

  [[nodiscard]] std::vector<std::string> linesOf(const State& state) const {
    return linesOn(diff::compare({}, state.code, {.hideDebugInfo = options_.hideDebugInfo}),
                   &diff::Row::after);
  }

  /// None if the step needs more than the parts that it changed.
  std::optional<diff::Narrowed> narrow(UnitId unit, StepNumber number, Progress& progress) {
    const trace::Explanation* twin = trace_.explanation(number, unit);
    if (!progress.revision || trace_.steps()[number].failed ||
        progress.revision != trace_.revisionAt(unit, number - 1) ||
        (twin && twin->agreement == trace::Agreement::Differs))
      return std::nullopt;
    diff::Narrower::Wishes wishes = scrubbing();
    for (const trace::Decision* decision : decisionsAt(unit, number))
      wishes.kept.push_back(decision->item);
    return progress.narrower.compare(number - 1, number, {.hideDebugInfo = options_.hideDebugInfo},
                                     wishes);
  }

  void catchUp(UnitId unit, Progress& progress) {
    if (progress.state || !progress.revision)
      return;
    progress.state = stateOf(unit, progress.revision->step);
    progress.lines = linesOf(*progress.state);
  }

  /// How far the rewrites of a step have got.
  struct Inside {
    diff::Narrower narrower;
    /// As in `Progress`.
    std::optional<State> state;
    std::vector<std::string> lines;
    /// The page holds other lines than the next rewrite starts from.
    bool isAstray = false;
  };

  Json changeOf(const trace::Rewrite& rewrite, Inside& inside) {
    const trace::Trace& replay = *options_.rewritten;
    if (std::optional<diff::Narrowed> narrowed =
            std::exchange(inside.isAstray, false)
                ? std::nullopt
                : inside.narrower.compare(rewrite, {.hideDebugInfo = options_.hideDebugInfo},
                                          scrubbing())) {
      inside.state.reset();
      return describe({std::move(narrowed->before.excerpt)}, {std::move(narrowed->after.excerpt)},
                      narrowed->diff, narrowed->gaps);
    }
    if (!inside.state) {
      inside.state = scrubbed(rewrite.number == 1 ? replay.snapshotBefore(rewrite)
                                                  : replay.snapshotAfter(*(&rewrite - 1)));
      inside.lines = linesOf(*inside.state);
    }
    // As in `Trace::snapshotBefore`, without rendering it again.
    inside.state->code.step = std::min(inside.state->code.step, rewrite.step - 1);
    State later = scrubbed(replay.snapshotAfter(rewrite));
    Json made = changeOf(*inside.state, later, inside.lines);
    inside.state = std::move(later);
    return made;
  }

  /// Null if they do not fit. They have no source lines: a replay numbers its metadata anew.
  Json rewritesOf(std::span<const trace::Rewrite> rewrites, Progress& progress) {
    const trace::Trace& replay = *options_.rewritten;
    const trace::Rewrite& first = rewrites.front();
    const std::size_t lines = std::max(replay.state(first.unit, first.step - 1).items.size(),
                                       replay.state(first.unit, first.step).items.size());
    if (bytes() >= options_.mostBytes ||
        linesOfRewrites_ + rewrites.size() * lines > options_.mostLinesOfRewrites)
      return {};
    linesOfRewrites_ += rewrites.size() * lines;
    const trace::Snapshot start = replay.snapshotBefore(first);
    Inside inside{{replay, first.unit}};
    if (!progress.revision ||
        start.text() != trace_.snapshot(first.unit, progress.revision->step).text()) {
      catchUp(first.unit, progress);
      inside.state = scrubbed(start);
      inside.lines = progress.lines;
      inside.isAstray = true;
    }
    const auto decisions = decisionsAt(first.unit, first.step);
    Json all = Json::array();
    for (const trace::Rewrite& rewrite : rewrites) {
      if (stop_.stop_requested())
        return {};
      Json& made = all.emplace_back(changeOf(rewrite, inside));
      if (const std::string by = scrubber_.symbol(rewrite.by); !by.empty()) {
        made["by"] = lines_.add(by);
        made["name"] = lines_.add(std::string(diff::shortName(by)));
      }
      if (rewrite.stage)
        made["stage"] = nameOf(*rewrite.stage);
      if (!rewrite.stack.empty())
        made["stack"] = lines_.add(scrubber_.symbol(rewrite.stack));
      setIf(made, "halfDone", rewrite.halfDone.has_value(), rewrite.halfDone.value_or(false));
      setIf(made, "restores", rewrite.restores.has_value(), rewrite.restores.value_or(0));
      if (rewrite.decision != 0) {
        const auto cause =
            std::ranges::find(decisions, rewrite.decision, &trace::Decision::ordinal);
        setIf(made, "decision", cause != decisions.end(), cause - decisions.begin());
      }
    }
    return all;
  }

  Json stepOf(UnitId unit, StepNumber number, Progress& progress) {
    const trace::Step& step = trace_.steps()[number];
    const auto rewrites = options_.rewritten ? options_.rewritten->rewrites(number, unit)
                                             : std::span<const trace::Rewrite>();
    Json inside = rewrites.empty() ? Json() : rewritesOf(rewrites, progress);
    const bool isPaired = options_.genealogy && options_.genealogy->hasLineage() && number != 0 &&
                          diff::needsLineage(trace_, unit, number - 1, number);
    State earlier;
    State later;
    Json made;
    std::optional<diff::Narrowed> narrowed = narrow(unit, number, progress);
    if (narrowed) {
      earlier = withPlaces(unit, {std::move(narrowed->before.excerpt)});
      later = withPlaces(unit, {std::move(narrowed->after.excerpt)});
      made = describe(earlier, later, narrowed->diff, narrowed->gaps);
    } else {
      catchUp(unit, progress);
      if (number != 0)
        earlier = progress.state && progress.revision == trace_.revisionAt(unit, number - 1)
                      ? std::move(*progress.state)
                      : stateOf(unit, number - 1);
      later = step.failed ? earlier : stateOf(unit, number);
      made = changeOf(earlier, later, progress.lines,
                      isPaired ? diff::relativesOf(*options_.genealogy, unit, number - 1, number)
                               : std::nullopt);
    }
    passes_.emplace(step.pass);
    made["step"] = number;
    made["pass"] = step.pass;
    setIf(made, "parameters", number != 0 && !step.parameters.empty(),
          scrubber_.text(step.parameters));
    setIf(made, "doubt", !step.doubt.empty(), scrubber_.text(step.doubt));
    setIf(made, "failed", step.failed);
    setIf(made, "inserted", step.inserted);
    setIf(made, "skipped", step.skipped);
    const Json decisions = decisionsOf(unit, number, earlier.code);
    setIf(made, "decisions", !decisions.empty(), decisions);
    if (const trace::Explanation* twin = trace_.explanation(number, unit))
      made["twin"] = twinOf(*twin, later.code);
    (inside.is_null() ? rewritesLeftOut_ : rewrites_) += rewrites.size();
    if (!inside.is_null())
      made["rewrites"] = std::move(inside);
    else if (!rewrites.empty())
      made["rewritesLeftOut"] = rewrites.size();
    progress.revision = trace_.revisionAt(unit, number);
    progress.state = narrowed ? std::nullopt : std::optional(std::move(later));
    return made;
  }

  const trace::Trace& trace_;
  const Options& options_;
  std::stop_token stop_;
  std::map<std::pair<StepNumber, UnitId>, std::vector<const trace::Decision*>> decisions_;
  Excerpts excerpts_;
  trace::Scrubber scrubber_;
  Lines lines_;
  Json functions_ = Json::array();
  std::set<std::string, std::less<>> passes_;
  std::size_t sourceLines_ = 0;
  std::size_t rewrites_ = 0;
  std::size_t rewritesLeftOut_ = 0;
  std::size_t linesOfRewrites_ = 0;
  std::size_t bytes_ = 0;
};

} // namespace

Page render(const trace::Trace& trace, const Options& options, const std::stop_token& stop) {
  Writer writer(trace, options, stop);
  Page page;
  for (const UnitId unit : writer.chooseUnits()) {
    if (writer.bytes() < options.mostBytes && !stop.stop_requested())
      writer.addFunction(unit);
    else
      page.leftOut.push_back(writer.symbolOf(unit));
  }
  page.functions = writer.functions();
  page.sourceLines = writer.sourceLines();
  page.rewrites = writer.rewrites();
  page.rewritesLeftOut = writer.rewritesLeftOut();
  if (page.functions == 0)
    throw trace::Error("the trace has no function to show");
  constexpr std::string_view marker = "{{data}}";
  page.html = frame;
  page.html.replace(page.html.find(marker), marker.size(), serialize(writer.finish(page.leftOut)));
  return page;
}

} // namespace irstep::page
