#include "ui/features/gpus/gpu_table.h"

#include "core/diff/diff.h"
#include "ui/session/decisions/step_decisions.h"
#include "ui/session/run/notice.h"

#include <QRegularExpression>

#include <map>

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
  /// For each item of `before`, the number that it shares with its like on other CPUs.
  std::vector<std::size_t> keys;
};

/// An instruction on all CPUs, or the function as a whole.
struct Subject {
  QString title;
  std::map<int, std::vector<GpuTable::Cell>> operands;
};

QString lineOf(const trace::Snapshot& snapshot, std::size_t item) {
  const trace::Item& found = snapshot.items[item];
  return toQString(found.lineCount == 0 ? found.name : snapshot.textOf(found)).simplified();
}

/// The CPU that a function's attributes name at the start; empty if they name none.
QString cpuOf(const trace::Trace& trace, trace::UnitId unit) {
  static const QRegularExpression attribute(R"re("target-cpu"="([^"]*)")re");
  const trace::Snapshot input = trace.snapshot(unit, 0);
  for (const trace::Line& line : input.lines)
    if (input.items[line.item].kind == trace::ItemKind::Definition)
      if (const auto match = attribute.match(toQString(line.text)); match.hasMatch())
        return match.captured(1);
  return {};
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

/// Each run numbers its instructions in its own way.
trace::Snapshot withoutIdentities(trace::Snapshot snapshot) {
  for (trace::Item& item : snapshot.items)
    item.id = trace::ItemId::None;
  return snapshot;
}

bool haveSameInstructions(const trace::Snapshot& one, const trace::Snapshot& other) {
  if (one.items.size() != other.items.size())
    return false;
  for (std::size_t item = 0; item < one.items.size(); ++item)
    if (one.items[item].kind == trace::ItemKind::Instruction &&
        one.textOf(one.items[item]) != other.textOf(other.items[item]))
      return false;
  return true;
}

/// Each CPU is paired with the one before it, which is most like it. False if all code was the
/// same.
bool pairUp(std::vector<Step>& steps) {
  bool byLikeness = false;
  std::size_t nextKey = 0;
  const Step* last = nullptr;
  for (Step& step : steps) {
    if (!step.decisions)
      continue;
    if (last && haveSameInstructions(last->before, step.before)) {
      step.keys = last->keys;
    } else {
      std::vector<diff::Link> links;
      if (last)
        links = diff::compare(withoutIdentities(last->before), withoutIdentities(step.before))
                    .afterItems;
      links.resize(step.before.items.size());
      for (const diff::Link& link : links)
        step.keys.push_back(last && link.other ? last->keys[*link.other] : nextKey++);
      byLikeness = byLikeness || last;
    }
    last = &step;
  }
  return byLikeness;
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
      if (subject.title.isEmpty())
        subject.title = known ? lineOf(step.before, item->second)
                              : QObject::tr("The function, and instructions that the pass made");
      auto& cells = subject.operands[known ? decision.operand : -1];
      cells.resize(steps.size());
      cells[column].entries.push_back(
          {index, decision.outcome, toQString(decision.rule), toQString(decision.reason)});
    }
  }
  return subjects;
}

/// Whether the columns that have the step differ in what `trait` makes of their cells.
bool differ(const std::vector<GpuTable::Cell>& cells, const std::vector<Step>& steps,
            const std::function<QString(const GpuTable::Cell&)>& trait) {
  QStringList traits;
  for (std::size_t column = 0; column < steps.size(); ++column)
    if (steps[column].decisions)
      traits << trait(cells[column]);
  traits.removeDuplicates();
  return traits.size() > 1;
}

QString verdictsOf(const GpuTable::Cell& cell) {
  QString verdicts;
  for (const GpuTable::Entry& entry : cell.entries)
    verdicts += entry.rule + QString::number(int(entry.outcome));
  return verdicts;
}

Row resultRow(std::size_t key, const Subject& subject, const std::vector<Step>& steps,
              bool byLikeness) {
  Row row{Row::Kind::Result, QObject::tr("result"), std::vector<GpuTable::Cell>(steps.size())};
  for (std::size_t column = 0; column < steps.size(); ++column) {
    const Step& step = steps[column];
    GpuTable::Cell& cell = row.cells[column];
    const std::size_t item = std::ranges::find(step.keys, key) - step.keys.begin();
    if (!step.decisions)
      continue;
    if (item == step.keys.size())
      cell.text = QObject::tr("(no such instruction)");
    else if (item < step.fates.size() && step.fates[item].other)
      cell.text = lineOf(step.after, *step.fates[item].other);
    else
      cell.text = QObject::tr("(removed or replaced)");
    for (const auto& [operand, cells] : subject.operands)
      if (cell.entries.empty())
        cell.entries = cells[column].entries;
  }
  static const QRegularExpression number(R"(%\d+)");
  row.differs = differ(row.cells, steps, [&](const GpuTable::Cell& cell) {
    return byLikeness ? QString(cell.text).remove(number) : cell.text;
  });
  return row;
}

} // namespace

GpuTable compareGpus(std::span<const GpuTable::Run> runs, const std::string& function,
                     const Landmark& pass) {
  GpuTable table;
  std::vector<Step> steps;
  for (const GpuTable::Run& run : runs)
    steps.push_back(stepOf(run, function, pass, table.columns.emplace_back(run.cpu)));
  table.pairedByLikeness = pairUp(steps);
  for (const auto& [key, subject] : subjectsOf(steps)) {
    const std::size_t head = table.rows.size();
    table.rows.push_back({Row::Kind::Instruction, subject.title});
    for (const auto& [operand, cells] : subject.operands) {
      Row row{Row::Kind::Subject,
              operand < 0 ? QObject::tr("as a whole") : QObject::tr("operand %1").arg(operand),
              cells, differ(cells, steps, verdictsOf)};
      for (std::size_t column = 0; column < steps.size(); ++column)
        if (steps[column].decisions && row.cells[column].entries.empty())
          row.cells[column].text = QObject::tr("No decision");
      table.rows.push_back(std::move(row));
    }
    if (key != noInstruction)
      table.rows.push_back(resultRow(key, subject, steps, table.pairedByLikeness));
    table.rows[head].differs =
        std::ranges::any_of(std::span(table.rows).subspan(head), &Row::differs);
  }
  return table;
}

} // namespace irstep::ui
