#include "ui/features/compare/detour_bar.h"

#include "ui/features/compare/runs_pane.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace irstep::ui {

DetourBar::DetourBar(Session& session, Detours& detours, RunsPane& runs, Theme& theme,
                     QWidget* parent)
    : QFrame(parent) {
  setObjectName("detours");
  setProperty("role", "note");
  auto* title = new QLabel;
  title->setProperty("role", "heading");
  title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* compare =
      new QPushButton(theme.icon("arrow-left-right"), tr("Compare with the previous run"));
  auto* undo = new QPushButton(theme.icon("arrow-counterclockwise"), tr("Undo all experiments"));
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(10, 4, 8, 4);
  layout->addWidget(title, 1);
  for (QPushButton* button : {compare, undo}) {
    button->setFocusPolicy(Qt::TabFocus);
    layout->addWidget(button);
  }
  connect(compare, &QPushButton::clicked, &runs, &RunsPane::compareWithPreviousRun);
  connect(undo, &QPushButton::clicked, &detours, &Detours::undoAll);

  const auto refresh = [this, title, compare, &session, &detours, &runs] {
    QStringList parts;
    if (const qsizetype skips = detours.skipCount(); skips != 0)
      parts << (skips == 1 ? tr("1 step skipped") : tr("%1 steps skipped").arg(skips));
    if (const qsizetype edits = detours.editCount(); edits != 0)
      parts << (edits == 1 ? tr("1 edit") : tr("%1 edits").arg(edits));
    title->setText(tr("Experiment: %1").arg(parts.join(", ")));
    compare->setVisible(runs.hasPreviousRun());
    compare->setEnabled(runs.canCompare());
    setVisible(!parts.isEmpty() && session.document().isOpen());
  };
  connect(&session, &Session::pipelineChanged, this, refresh);
  connect(&session, &Session::stateChanged, this, refresh);
  connect(&runs, &RunsPane::previousRunChanged, this, refresh);
  hide();
}

} // namespace irstep::ui
