#include "ui/features/context.h"
#include "ui/features/lists/lists.h"
#include "ui/features/lists/pass_model.h"

#include <QListView>
#include <QToolButton>

namespace irstep::ui {

namespace {

void addSteps(Context& context) {
  Selection& selection = context.selection;
  const auto add = [&](const char* name, const QString& text, const char* keys, auto target) {
    const auto find = [&selection, target]() -> std::optional<trace::StepNumber> {
      if (!selection.isValid())
        return {};
      return target(*selection.trace(), Position{*selection.unit(), selection.step()});
    };
    const auto go = [&, find] {
      context.bench.showStep();
      selection.setStep(find().value());
    };
    return context.commands.add(Group::Steps,
                                {name, text, keys, go, [find] { return find().has_value(); }});
  };
  const auto towards = [](Direction direction, Stride stride) {
    return [=](const trace::Trace& trace, Position from) {
      return neighbour(trace, from, direction, stride);
    };
  };
  using enum Direction;
  QAction* next =
      add("nextChange", tr("Next Change"), "Alt+Right", towards(Forward, Stride::Change));
  QAction* previous =
      add("previousChange", tr("Previous Change"), "Alt+Left", towards(Back, Stride::Change));
  add("nextPass", tr("Next Pass"), "Alt+Down", towards(Forward, Stride::AnyPass));
  add("previousPass", tr("Previous Pass"), "Alt+Up", towards(Back, Stride::AnyPass));
  QAction* first = add("firstStep", tr("The Input"), "Alt+Home",
                       [](const trace::Trace&, Position) { return trace::StepNumber(0); });
  QAction* last =
      add("lastChange", tr("Last Change"), "Alt+End", [](const trace::Trace& trace, Position from) {
        from.step = trace.steps().size();
        return neighbour(trace, from, Back, Stride::Change).value_or(0);
      });
  for (const auto& [action, icon] : {std::pair(first, "chevron-bar-left"),
                                     {previous, "chevron-left"},
                                     {next, "chevron-right"},
                                     {last, "chevron-bar-right"}})
    context.bench.addTool(context.commands.withIcon(action, icon), Qt::LeftEdge);
}

} // namespace

void addLists(Context& context) {
  Commands& commands = context.commands;
  auto* functions = new FunctionList(context.selection, context.theme);
  auto* passes = new PassList(context.selection, context.theme);
  for (FilteredList* list : std::initializer_list<FilteredList*>{functions, passes}) {
    context.bench.addList(list);
    list->setFocusProxy(&list->view());
    QObject::connect(list, &FilteredList::chosen, &context.bench, &Workbench::showStep);
  }
  QObject::connect(passes, &PassList::menuOpening, passes,
                   [&](QMenu& menu, trace::StepNumber step) {
                     emit context.stepMenuOpening(menu, step);
                     assignLetters(menu);
                   });
  QObject::connect(&context.code, &ShownCode::setStepMarker, passes, &PassList::setMarker);
  context.busy.emplace_back([=] { return passes->model().isCounting(); });

  addSteps(context);
  commands.add(Group::Functions, {"nextFunction", tr("Next Function"), "Ctrl+PgDown",
                                  [=] { functions->turn(Direction::Forward); }, context.hasSteps});
  commands.add(Group::Functions, {"previousFunction", tr("Previous Function"), "Ctrl+PgUp",
                                  [=] { functions->turn(Direction::Back); }, context.hasSteps});
  commands.add(Group::Focus, {"filterFunctions", tr("Filter Functions"), "Ctrl+1",
                              [=] { functions->focusFilter(); }, context.hasInput});
  commands.add(Group::Focus, {"filterPasses", tr("Filter Passes"), "Ctrl+2",
                              [=] { passes->focusFilter(); }, context.hasInput});

  auto* unchanged = new QToolButton;
  unchanged->setDefaultAction(
      commands.addOption(Group::Window, {"unchanged", tr("Show Unchanged Passes"), "Ctrl+U"}, false,
                         [=](bool on) { passes->setShowUnchanged(on); }));
  unchanged->defaultAction()->setIconText(tr("Show all"));
  unchanged->setFocusPolicy(Qt::NoFocus);
  unchanged->setProperty("role", "small");
  passes->addTool(unchanged);
}

} // namespace irstep::ui
