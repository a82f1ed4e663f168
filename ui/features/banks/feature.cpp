#include "ui/base/editor/code_editor.h"
#include "ui/features/banks/legend.h"
#include "ui/features/banks/registers_pane.h"
#include "ui/features/banks/rules_pane.h"
#include "ui/features/context.h"

#include <QApplication>

namespace irstep::ui {

namespace {

/// Goes to the instruction that has no rule, and offers the suggested row.
void addMissingRule(Context& context, RulesPane& rules) {
  const auto trace = context.selection.trace();
  const trace::Decision* missing = trace ? missingBankRule(*trace) : nullptr;
  if (!missing)
    return;
  context.bench.bringUp("diff");
  context.selection.goTo(missing->unit, missing->step);
  const auto decisions = context.experiment.decisions();
  for (std::uint32_t index = 0; index < decisions->size(); ++index)
    if (&decisions->at(index) == missing)
      context.commands.request("goToDecision", index);
  context.bench.focus("bankRules");
  if (const QString row = suggestedRow(trace->factsOf(*missing)); !row.isEmpty())
    rules.addRow(row);
}

void addBankRules(Context& context) {
  Session& session = context.session;
  Commands& commands = context.commands;
  Workbench& bench = context.bench;
  auto* rules = new RulesPane(session, context.theme, context.settings);
  RuleFile* file = &rules->file();
  const Condition isAmdgpu = [&] { return context.architecture() == "amdgcn"; };
  const Condition areInUse = [&, file] {
    return file->document().isModified() || session.pipeline().value("bank-rules") ||
           session.pipeline().value("new-reg-bank-select");
  };
  bench.addPane(
      rules,
      {.name = "bankRules", .title = tr("Bank rules"), .applies = areInUse, .staysInFront = true});
  context.busy.emplace_back([=] { return rules->isBusy(); });
  context.unsaved.emplace_back([=] { return file->settleEdits(); });
  commands.add(Group::Gpu, {"bankRules", tr("Edit Bank Rules"), "Ctrl+Shift+B",
                            [&] { bench.focus("bankRules"); }, context.hasInput, isAmdgpu});

  const Condition isEditing = [=] { return rules->isAncestorOf(QApplication::focusWidget()); };
  commands.redirect("save", isEditing, [=] { file->save(); });
  commands.redirect("run", isEditing, [=] { rules->apply(); });
  commands.redirect("copy", isEditing, [] {
    if (auto* editor = qobject_cast<CodeEditor*>(QApplication::focusWidget()))
      editor->copy();
  });
  for (const auto& [name, act] :
       {std::pair("addBankRow", &RulesPane::addRow), {"showBankRow", &RulesPane::showRow}})
    commands.serve(name, [&bench, rules, act](const QVariant& text) {
      bench.focus("bankRules");
      (rules->*act)(text.toString());
    });
  commands.serve("addMissingRule",
                 [&, rules](const QVariant&) { addMissingRule(context, *rules); });
  commands.serve("useOurBanks",
                 [&](const QVariant&) { runWithOurBanks(session, session.pipeline()); });
  commands.serve("practiseRules", [=](const QVariant& on) { file->setPractice(on.toBool()); });
}

} // namespace

void addBanks(Context& context) {
  Session& session = context.session;
  Commands& commands = context.commands;
  Workbench& bench = context.bench;
  const Condition isGpu = [&] {
    return QStringList{"amdgcn", "r600", "nvptx", "nvptx64"}.contains(context.architecture());
  };
  const Condition hasRegisters = [&, isGpu] {
    return isGpu() ||
           (context.hasSteps() && (session.pipeline().tool == "llc" || !session.canReplay()));
  };
  auto* registers = new RegistersPane(session, context.code, context.theme);
  bench.addPane(registers, {.name = "registers",
                            .title = tr("Registers"),
                            .toolTip = tr("Banks, and which values are divergent (Ctrl+Shift+R)"),
                            .applies = isGpu,
                            .staysInFront = true});
  context.busy.emplace_back([=] { return registers->isBusy(); });
  const auto explain = [&, registers] {
    bench.bringUp("diff");
    bench.bringUp("registers");
    registers->explainCaret();
  };
  commands.add(
      Group::Lines,
      {"whyDivergent", tr("Why Divergent?"), "Ctrl+Y", explain, context.hasSteps, isGpu, {}, true});
  commands.add(Group::Gpu, {"registers", tr("Registers and Values"), "Ctrl+Shift+R",
                            [&] { bench.focus("registers"); }, context.hasInput, hasRegisters});

  auto* legend = new BankLegend(context.code, context.theme);
  bench.addTool(legend, Qt::LeftEdge);
  commands.addOption(
      Group::Code,
      {.name = "banks", .text = tr("Colour Registers by Bank"), .applies = hasRegisters}, true,
      [&, legend](bool on) {
        emit context.code.setBanksVisible(on);
        legend->setVisible(on);
      });
  addBankRules(context);
}

} // namespace irstep::ui
