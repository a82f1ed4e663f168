#include "ui/features/gpus/gpu_table.h"

#include "core/diff/diff.h"
#include "ui/features/gpus/counterparts.h"
#include "ui/session/decisions/step_decisions.h"
#include "ui/session/run/notice.h"

#include <QRegularExpression>

#include <map>
#include <set>

namespace irstep::ui {
namespace {

using Row = GpuTable::Row;

/// The key of what is about no instruction of the code before the pass. It sorts last.
constexpr std::size_t noInstruction = SIZE_MAX;

/// One CPU's run of the pass.
struct Step {
  std::optional<StepDecisions> decisions;
  trace::Snapshot before;
  trace::Snapshot after;
  std::vector<diff::Link> fates;
  /// For each item of `before`, the number that it shares with its counterparts on other CPUs.
  std::vector<std::size_t> keys;
  std::map<std::size_t, std::size_t> itemsByKey;
};

/// An instruction on all CPUs, or the function as a whole.
struct Subject {
  std::map<int, std::vector<GpuTable::Cell>> operands;
  /// The operands with a decision that is not routine.
  std::set<int> notable;
};

QString lineOf(const trace::Snapshot& snapshot, std::size_t item) {
  const trace::Item& found = snapshot.items[item];
  static const QRegularExpression place(R"(,? (debug-location|!dbg) !\d+|; .*)");
  return toQString(found.lineCount == 0 ? found.name : snapshot.textOf(found))
      .remove(place)
      .simplified();
}

Step stepOf(const GpuTable::Run& run, const std::string& function, const Landmark& pass,
            GpuTable::Column& column) {
  Step step;
  const auto unit = run.trace ? run.trace->findUnit(function) : std::nullopt;
  const auto number = unit ? findLandmark(*run.trace, *unit, pass) : std::nullopt;
  if (!number || *number == 0 || run.trace->steps()[*number].failed) {
    column.note = run.problem;
    if (run.trace && run.trace->failure())
      column.note = toQString(run.trace->failure()->summary);
    else if (run.trace && run.trace->ending())
      column.note = toQString(run.trace->ending()->error);
    if (column.note.isEmpty())
      column.note = QObject::tr("The pass does not run on this function.");
    return step;
  }
  if (const QString cpu = cpuOf(*run.trace, *unit); !cpu.isEmpty() && cpu != run.cpu) {
    column.note = QObject::tr("The function has \"target-cpu\"=\"%1\", which overrides -mcpu. "
                              "Remove it from the input.")
                      .arg(cpu);
    return step;
  }
  column.hasStep = true;
  step.decisions.emplace(run.trace, Position{*unit, *number});
  if (tallyOf(*run.trace, {*unit, *number}).disagrees)
    column.note = provenanceOf(*step.decisions).verdict + ". " + provenanceOf(*step.decisions).text;
  step.before = run.trace->snapshot(*unit, *number - 1);
  step.after = run.trace->snapshot(*unit, *number);
  step.fates = diff::compare(step.before, step.after).beforeItems;
  return step;
}

/// An item takes the key of its counterpart on the first CPU that has one.
void pairUp(std::vector<Step>& steps) {
  std::size_t nextKey = 0;
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    step->keys.assign(step->before.items.size(), noInstruction);
    for (auto other = steps.begin(); other != step && step->itemsByKey.size() < step->keys.size();
         ++other) {
      const auto partners = counterpartsOf(step->before, other->before);
      for (std::size_t item = 0; item < partners.size(); ++item)
        if (const auto partner = partners[item];
            partner && step->keys[item] == noInstruction &&
            step->itemsByKey.emplace(other->keys[*partner], item).second)
          step->keys[item] = other->keys[*partner];
    }
    for (std::size_t item = 0; item < step->keys.size(); ++item)
      if (step->keys[item] == noInstruction) {
        step->keys[item] = nextKey++;
        step->itemsByKey.emplace(step->keys[item], item);
      }
  }
}

std::map<std::size_t, Subject> subjectsOf(const std::vector<Step>& steps) {
  std::map<std::size_t, Subject> subjects;
  for (std::size_t column = 0; column < steps.size(); ++column) {
    const Step& step = steps[column];
    std::unordered_map<trace::ItemId, std::size_t> items;
    for (std::size_t item = 0; item < step.before.items.size(); ++item)
      items.emplace(step.before.items[item].id, item);
    items.erase(trace::ItemId::None);
    for (std::uint32_t index = 0; step.decisions && index < step.decisions->size(); ++index) {
      const trace::Decision& decision = step.decisions->at(index);
      const auto item = items.find(decision.item);
      const bool known = item != items.end();
      Subject& subject = subjects[known ? step.keys[item->second] : noInstruction];
      const int operand = known ? decision.operand : -1;
      if (weightOf(decision) != Weight::Routine)
        subject.notable.insert(operand);
      auto& cells = subject.operands[operand];
      cells.resize(steps.size());
      cells[column].entries.push_back(
          {index, decision.outcome, toQString(decision.rule), toQString(decision.reason)});
    }
  }
  return subjects;
}

/// Whether the columns that have the instruction differ in what `trait` makes of their cells.
bool differ(const std::vector<GpuTable::Cell>& cells, QString (*trait)(const GpuTable::Cell&)) {
  QStringList traits;
  for (const GpuTable::Cell& cell : cells)
    if (cell.isPresent)
      traits << trait(cell);
  traits.removeDuplicates();
  return traits.size() > 1;
}

QString verdictsOf(const GpuTable::Cell& cell) {
  QString verdicts;
  for (const GpuTable::Entry& entry : cell.entries)
    verdicts += entry.rule + QString::number(int(entry.outcome));
  return verdicts;
}

/// Without what differs between runs whatever the pass does.
QString resultOf(const GpuTable::Cell& cell) {
  static const QRegularExpression incidental(
      R"([%!]\d+(\(\w+\))?|killed |_(gfx\d+a?|vi|ec|t16|fake16)(?=_|\b))");
  return QString(cell.text).remove(incidental);
}

Row operandRow(std::size_t key, int operand, std::vector<GpuTable::Cell> cells,
               const std::vector<Step>& steps) {
  for (std::size_t column = 0; column < steps.size(); ++column) {
    GpuTable::Cell& cell = cells[column];
    cell.isPresent =
        steps[column].decisions && (key == noInstruction || steps[column].itemsByKey.contains(key));
    if (steps[column].decisions && cell.entries.empty())
      cell.text = cell.isPresent ? QObject::tr("No decision") : QObject::tr("Not matched");
  }
  const bool differs = differ(cells, verdictsOf);
  return {Row::Kind::Subject,
          operand < 0 ? QObject::tr("as a whole") : QObject::tr("operand %1").arg(operand),
          std::move(cells), differs};
}

QString titleOf(std::size_t key, const std::vector<Step>& steps,
                const std::vector<GpuTable::Column>& columns) {
  QString title;
  for (std::size_t column = 0; column < steps.size(); ++column) {
    const auto found = steps[column].itemsByKey.find(key);
    if (found == steps[column].itemsByKey.end())
      continue;
    if (columns[column].isOwn)
      return lineOf(steps[column].before, found->second);
    if (title.isEmpty())
      title = columns[column].cpu + ": " + lineOf(steps[column].before, found->second);
  }
  return key == noInstruction ? QObject::tr("The function, and instructions that the pass made")
                              : title;
}

Row resultRow(std::size_t key, const Subject& subject, const QString& title,
              const std::vector<Step>& steps) {
  Row row{Row::Kind::Result, QObject::tr("result"), std::vector<GpuTable::Cell>(steps.size())};
  for (std::size_t column = 0; column < steps.size(); ++column) {
    const Step& step = steps[column];
    const auto found = step.itemsByKey.find(key);
    if (found == step.itemsByKey.end())
      continue;
    GpuTable::Cell& cell = row.cells[column];
    const auto fate =
        found->second < step.fates.size() ? step.fates[found->second].other : std::nullopt;
    cell.isPresent = true;
    cell.text = fate ? lineOf(step.after, *fate) : QObject::tr("(gone)");
    cell.brief = briefResult(cell.text, title);
    for (const auto& [operand, cells] : subject.operands)
      if (cell.entries.empty())
        cell.entries = cells[column].entries;
  }
  row.differs = differ(row.cells, resultOf);
  return row;
}

} // namespace

QString cpuOf(const trace::Trace& trace, trace::UnitId unit) {
  static const QRegularExpression attribute(R"re("target-cpu"="([^"]*)")re");
  const trace::Snapshot input = trace.snapshot(unit, 0);
  for (const trace::Line& line : input.lines)
    if (input.items[line.item].kind == trace::ItemKind::Definition)
      if (const auto match = attribute.match(toQString(line.text)); match.hasMatch())
        return match.captured(1);
  return {};
}

QString briefResult(const QString& result, const QString& title) {
  static const QRegularExpression incidental(
      R"(^(.*? = |[\w-]+: )?([a-z-]+ (?=[a-z -]*[A-Z]))*|\bkilled |, implicit.*)");
  const QString brief = QString(result).remove(incidental);
  const QString opcode = QString(title).remove(incidental).section(' ', 0, 0) + ' ';
  return brief.mid(brief.startsWith(opcode) ? opcode.size() : 0);
}

GpuTable compareGpus(std::span<const GpuTable::Run> runs, const QString& ownCpu,
                     const std::string& function, const Landmark& pass) {
  GpuTable table;
  std::vector<Step> steps;
  for (const GpuTable::Run& run : runs)
    steps.push_back(stepOf(run, function, pass, table.columns.emplace_back(run.cpu)));
  for (GpuTable::Column& column : table.columns)
    column.isOwn = column.cpu == ownCpu;
  pairUp(steps);
  for (const auto& [key, subject] : subjectsOf(steps)) {
    if (subject.notable.empty())
      continue;
    const std::size_t head = table.rows.size();
    table.rows.push_back({Row::Kind::Instruction, titleOf(key, steps, table.columns)});
    for (const int operand : subject.notable)
      table.rows.push_back(operandRow(key, operand, subject.operands.at(operand), steps));
    table.unpaired +=
        int(std::ranges::count(table.rows.back().cells, true, &GpuTable::Cell::isPresent) <
            std::ranges::count(table.columns, true, &GpuTable::Column::hasStep));
    if (key != noInstruction)
      table.rows.push_back(resultRow(key, subject, table.rows[head].title, steps));
    table.rows[head].differs =
        std::ranges::any_of(std::span(table.rows).subspan(head), &Row::differs);
  }
  return table;
}

} // namespace irstep::ui
