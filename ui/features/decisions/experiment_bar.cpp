#include "ui/features/decisions/experiment_bar.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace irstep::ui {

using Kind = Experiment::Kind;

ExperimentBar::ExperimentBar(Experiment& experiment, Theme& theme, QWidget* parent)
    : QFrame(parent), experiment_(experiment), title_(new QLabel), text_(new QLabel),
      warning_(new QLabel), previous_(new QPushButton(theme.icon("chevron-left"), tr("Previous"))),
      next_(new QPushButton(theme.icon("chevron-right"), tr("Next"))),
      runWhole_(new QPushButton(tr("Run the whole pipeline this way"))) {
  setObjectName("experiment");
  setProperty("role", "note");
  title_->setProperty("role", "heading");
  warning_->setProperty("role", "error");
  auto* words = new QVBoxLayout;
  words->setSpacing(1);
  for (QLabel* label : {title_, text_, warning_}) {
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setMinimumWidth(100);
    words->addWidget(label);
  }
  auto* leave = new QPushButton(theme.icon("x-lg"), tr("Back to the step (Esc)"));
  previous_->setToolTip(tr("The decision before (Shift+F11)"));
  next_->setToolTip(tr("The next decision (F11)"));
  runWhole_->setToolTip(tr("Run our pass in place of LLVM’s, with these rules off"));
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(10, 5, 8, 5);
  layout->addLayout(words, 1);
  for (QPushButton* button : {previous_, next_, runWhole_, leave}) {
    button->setFocusPolicy(Qt::TabFocus);
    layout->addWidget(button);
  }
  connect(previous_, &QPushButton::clicked, this,
          [this] { experiment_.stepTo(experiment_.change() - 1); });
  connect(next_, &QPushButton::clicked, this,
          [this] { experiment_.stepTo(experiment_.change() + 1); });
  connect(runWhole_, &QPushButton::clicked, &experiment, &Experiment::runWholePipeline);
  connect(leave, &QPushButton::clicked, &experiment, &Experiment::leave);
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
