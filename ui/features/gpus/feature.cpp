#include "ui/features/context.h"
#include "ui/features/gpus/gpus_pane.h"

namespace irstep::ui {

void addGpus(Context& context) {
  auto* pane = new GpusPane(context.session, context.theme);
  const Condition applies = [&] {
    return context.architecture() == "amdgcn" && context.session.canRun();
  };
  context.bench.addPane(pane, {.name = "gpus",
                               .title = tr("Compare GPUs"),
                               .toolTip = tr("This pass on other GPUs (Ctrl+Shift+G)"),
                               .applies = applies,
                               .staysInFront = true,
                               .isCostly = true});
  context.busy.emplace_back([=] { return pane->isBusy(); });
  context.commands.add(Group::Gpu,
                       {"compareGpus", tr("Compare GPUs"), "Ctrl+Shift+G",
                        [&] { context.bench.focus("gpus"); }, context.hasInput, applies});
  QObject::connect(pane, &GpusPane::decisionOpened, pane, [&](std::uint32_t decision) {
    context.bench.focus("decisions");
    context.commands.request("goToDecision", decision);
  });
}

} // namespace irstep::ui
