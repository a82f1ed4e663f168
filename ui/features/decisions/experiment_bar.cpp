#include "ui/features/decisions/experiment_bar.h"

#include "ui/base/widgets.h"

namespace irstep::ui {

using Kind = Experiment::Kind;

ExperimentBar::ExperimentBar(Experiment& experiment, Theme& theme, QWidget* parent)
    : QFrame(parent), experiment_(experiment), title_(makeText("heading")), text_(makeText("")),
      warning_(makeText("error")),
      previous_(makeButton(tr("Previous"), tr("The decision before (Shift+F11)"),
                           [&] { experiment.stepTo(experiment.change() - 1); })),
      next_(makeButton(tr("Next"), tr("The next decision (F11)"),
                       [&] { experiment.stepTo(experiment.change() + 1); })),
      runWhole_(makeButton(tr("Run the whole pipeline this way"),
                           tr("Run our pass in place of LLVM’s, with these rules off"),
                           [&] { experiment.runWholePipeline(); })) {
  setObjectName("experiment");
  setProperty("role", "note");
  QPushButton* leave = makeButton(tr("Back to the step (Esc)"), {}, [&] { experiment.leave(); });
  leave->setIcon(theme.icon("x-lg"));
  previous_->setIcon(theme.icon("chevron-left"));
  next_->setIcon(theme.icon("chevron-right"));
  QWidget* words = makeColumn("", {title_, text_, warning_});
  layOutRow(*this, {words, previous_, next_, runWhole_, leave}, words);
  connect(&experiment, &Experiment::changed, this, &ExperimentBar::refresh);
  hide();
}

QString ExperimentBar::warning() const {
  QStringList unsound = experiment_.rulesOff();
  unsound.removeIf([&](const QString& id) {
    return experiment_.findRule(id)->whenOff != KnownRule::Off::Unsound;
  });
  QStringList lines;
  if (!unsound.isEmpty())
    lines << tr("Unsound: without %1, the code may be wrong or invalid.").arg(unsound.join(", "));
  if (!experiment_.problem().isEmpty())
    lines << tr("No result, so the panes show the step as it ran. %1").arg(experiment_.problem());
  return lines.join('\n');
}

void ExperimentBar::refresh() {
  const Kind kind = experiment_.kind();
  if (kind == Kind::None)
    return hide();
  QString text;
  if (kind == Kind::Inside) {
    const StepDecisions& decisions = *experiment_.decisions();
    const std::size_t change = experiment_.change();
    title_->setText(tr("Inside our %1: change %2 of %3")
                        .arg(experiment_.ourPass())
                        .arg(change + 1)
                        .arg(decisions.changes().size()));
    previous_->setEnabled(change > 0);
    next_->setEnabled(change + 1 < decisions.changes().size());
    text = tr("The panes show what this decision alone changes.");
  } else if (kind == Kind::WhatIf) {
    title_->setText(tr("What if: %1 off").arg(experiment_.rulesOff().join(", ")));
    text = tr("Both panes show results of our pass.");
  } else {
    title_->setText(tr("Where our pass differs from LLVM"));
    text = tr("The pipeline went on with LLVM’s result, on the left.");
  }
  text_->setText(experiment_.isBusy() ? tr("Replaying…") : text);
  warning_->setText(warning());
  warning_->setVisible(!warning_->text().isEmpty());
  text_->setVisible(experiment_.isBusy() || warning_->text().isEmpty());
  previous_->setVisible(kind == Kind::Inside);
  next_->setVisible(kind == Kind::Inside);
  runWhole_->setVisible(kind == Kind::WhatIf);
  show();
}

} // namespace irstep::ui
