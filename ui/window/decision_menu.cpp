#include "ui/features/decisions/decisions_pane.h"
#include "ui/window/menus.h"
#include "ui/window/workbench.h"

#include <QMenu>
#include <QToolButton>

namespace irstep::ui {
namespace {

using Kind = Experiment::Kind;

void fillRules(QMenu& menu, Experiment& experiment) {
  menu.clear();
  menu.setToolTipsVisible(true);
  menu.addAction(Menus::tr("Switch off a rule of %1:").arg(experiment.ourPass()))
      ->setEnabled(false);
  const QString pass = experiment.ourPass();
  for (const KnownRule& rule : experiment.rules()) {
    if (rule.pass != pass)
      continue;
    QString text = rule.id.section('.', 1);
    if (rule.whenOff != KnownRule::Off::Safe)
      text += '\t' + (rule.whenOff == KnownRule::Off::Fixed ? Menus::tr("always on")
                                                            : Menus::tr("unsound if off"));
    QAction* action = menu.addAction(text, &experiment,
                                     [&experiment, id = rule.id] { experiment.switchRule(id); });
    action->setToolTip(plainTooltip(rule.explanation));
    action->setCheckable(true);
    action->setChecked(experiment.rulesOff().contains(rule.id));
    action->setEnabled(experiment.canSwitch(rule.id));
  }
}

void fillOwnPasses(QMenu& menu, Session& session, const std::vector<KnownRule>& rules) {
  menu.clear();
  QStringList passes;
  for (const KnownRule& rule : rules)
    if (rule.pass.startsWith("irstep-"))
      passes << rule.pass;
  passes.removeDuplicates();
  const QStringList named = session.pipeline().list("own");
  const QStringList own = named.contains("all") ? passes : named;
  const auto add = [&](const QString& text, bool checked, const QStringList& wanted) {
    QAction* action = menu.addAction(text, &session, [&session, wanted] {
      Pipeline pipeline = session.pipeline();
      pipeline.setList("own", wanted);
      session.run(pipeline);
    });
    action->setCheckable(true);
    action->setChecked(checked);
  };
  add(Menus::tr("&None"), named.isEmpty(), {});
  add(Menus::tr("&All"), named.contains("all"), {"all"});
  menu.addSeparator();
  for (const QString& pass : passes) {
    QStringList wanted = own;
    if (!wanted.removeOne(pass))
      wanted << pass;
    add(pass, own.contains(pass), wanted);
  }
}

} // namespace

void Menus::fillDecisions(QMenu& menu) {
  Workbench& bench = parts_.workbench;
  Experiment& experiment = bench.experiment();
  DecisionsPane& pane = bench.decisions();
  connect(&experiment, &Experiment::changed, this, &Menus::refresh);
  add(
      menu, "decisions", tr("Go to the &Decisions"), {tr("Ctrl+D")}, [&] { bench.showDecisions(); },
      hasInput());
  menu.addSeparator();
  QAction* inside = add(
      menu, "stepInside", tr("Step &Inside, or to the Next Decision"), {tr("F11")},
      [&] { pane.stepInside(); }, [&] { return experiment.canStepInside(); });
  add(
      menu, "stepBack", tr("Step to the &Previous Decision"), {tr("Shift+F11")},
      [&] { experiment.stepTo(experiment.change() - 1); },
      [&] { return experiment.kind() == Kind::Inside && experiment.change() > 0; });
  const Condition hasOurPass = [&] { return !experiment.ourPass().isEmpty(); };
  QMenu* rules = new QMenu(tr("&What If"), &menu);
  add(
      menu, "whatIf", tr("Switch the Selected Decision’s &Rule Off or On"), {tr("Ctrl+I")},
      [&, rules] {
        if (experiment.canSwitch(pane.currentRule()))
          experiment.switchRule(pane.currentRule());
        else
          rules->popup(pane.mapToGlobal(QPoint()));
      },
      hasOurPass);
  menu.addMenu(rules);
  connect(rules, &QMenu::aboutToShow, this, [&, rules] { fillRules(*rules, experiment); });
  conditions_.emplace_back(rules->menuAction(), hasOurPass);
  QAction* difference = add(
      menu, "difference", tr("Show the Difference from &LLVM"), {},
      [&] { experiment.showDifference(); }, [&] { return experiment.differsFromLlvm(); });
  add(
      menu, "leaveExperiment", tr("&Back to the Step"), {tr("Esc")}, [&] { experiment.leave(); },
      [&] { return experiment.kind() != Kind::None; });
  menu.addSeparator();
  QMenu* own = menu.addMenu(tr("Run &Our Passes in Place of LLVM’s"));
  connect(own, &QMenu::aboutToShow, this,
          [&, own] { fillOwnPasses(*own, parts_.session, experiment.rules()); });
  own->menuAction()->setObjectName("ownPasses");
  conditions_.emplace_back(own->menuAction(), hasInput());

  const auto tool = [&](QAction* action, const char* icon, const QString& text) {
    action->setIcon(parts_.theme.icon(icon, Theme::Color::Text));
    action->setIconVisibleInMenu(false);
    action->setIconText(text);
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setPopupMode(QToolButton::InstantPopup);
    button->setFocusPolicy(Qt::TabFocus);
    pane.addTool(button);
    return button;
  };
  QToolButton* showDifference = tool(difference, "arrow-left-right", tr("Show the difference"));
  showDifference->hide();
  connect(difference, &QAction::enabledChanged, showDifference, &QWidget::setVisible);
  tool(inside, "box-arrow-in-down-right", tr("Step inside"));
  tool(rules->menuAction(), "toggle-off", tr("What if…"));
}

} // namespace irstep::ui
