#include "ui/features/pipeline/pickers.h"

#include "ui/base/lists/picker.h"
#include "ui/session/pipeline/catalog.h"

#include <QPointer>

namespace irstep::ui {
namespace {

std::vector<Choice> choicesOf(const std::vector<KnownPass>& passes, bool inMir) {
  std::vector<Choice> choices;
  for (const KnownPass& pass : passes) {
    const bool fits = (pass.kind == "machine") == inMir;
    QStringList about;
    if (!fits)
      about << (inMir ? QObject::tr("Works on IR, and the function is past that here.")
                      : QObject::tr("Works on MIR, and the function is not MIR here."));
    const QString note = noteOnPass(pass.name);
    if (!note.isEmpty() || !pass.description.isEmpty())
      about << (note.isEmpty() ? pass.description : note);
    if (!pass.parameters.isEmpty())
      about << QObject::tr("Type %1<…> for parameters: %2")
                   .arg(pass.name, QString(pass.parameters).replace(';', "; "));
    choices.push_back({pass.name,
                       {.title = pass.name,
                        .detail = pass.description,
                        .badges = {{pass.kind}},
                        .dimmed = !fits,
                        .toolTip = about.join('\n')}});
  }
  return choices;
}

Choice unnamed(const QString& flag) {
  return {{},
          {.title = QObject::tr("Default"),
           .toolTip = QObject::tr("Leaves %1 out, so that the input or LLVM decides.").arg(flag)}};
}

} // namespace

Pickers::Pickers(Session& session, QString recorder, Theme& theme, QObject* parent)
    : QObject(parent), session_(session), theme_(theme), catalog_(std::move(recorder)) {}

Picker* Pickers::popUp(const QString& heading, QWidget& anchor) {
  auto* picker = new Picker(heading, theme_, anchor);
  connect(&catalog_, &Catalog::failed, picker, &Picker::explain);
  return picker;
}

void Pickers::pickPass(QWidget& anchor) {
  if (!session_.canAddPass())
    return;
  const Selection& selection = session_.selection();
  const trace::Trace& trace = *selection.trace();
  const trace::Revision* state = trace.revisionAt(*selection.unit(), selection.step());
  const bool inMir = state && state->language != trace::Language::Ir;
  const QPointer picker = popUp(tr("Add a pass"), anchor);
  const trace::Step& step = trace.steps()[selection.step()];
  picker->list().setSummary((step.failed ? tr("in place of step %1, %2") : tr("after step %1, %2"))
                                .arg(selection.step())
                                .arg(toQString(step.pass)));
  connect(picker, &Picker::picked, &session_, &Session::addPass);
  catalog_.passes(session_.triple(), [picker, inMir](const std::vector<KnownPass>& passes) {
    if (picker)
      picker->offer(choicesOf(passes, inMir));
  });
}

void Pickers::pickTarget(QWidget& anchor, const Pipeline& pipeline) {
  const QPointer picker = popUp(tr("Target"), anchor);
  connect(picker, &Picker::picked, this, [this, pipeline](const QString& triple) {
    Pipeline next = pipeline;
    // They belong to the target before.
    if (triple != pipeline.value("mtriple").value_or(QString()))
      for (const char* flag : {"march", "mcpu", "mattr"})
        next.takeValues(flag);
    next.setValue("mtriple", triple);
    session_.run(next);
  });
  catalog_.targets([picker, pipeline](const std::vector<KnownTarget>& targets) {
    std::vector<Choice> choices{unnamed("-mtriple")};
    for (const KnownTarget& target : targets)
      choices.push_back({target.triple,
                         {.title = target.name,
                          .detail = target.description,
                          .toolTip = "-mtriple=" + target.triple}});
    if (picker)
      picker->offer(std::move(choices), pipeline.value("mtriple").value_or(QString()));
  });
}

void Pickers::pickCpu(QWidget& anchor, const Pipeline& pipeline) {
  const QString triple =
      pipeline.value("march").value_or(pipeline.value("mtriple").value_or(session_.triple()));
  const QPointer picker = popUp(tr("CPU"), anchor);
  picker->list().setSummary(triple.isEmpty() ? QString() : tr("for %1").arg(triple));
  connect(picker, &Picker::picked, this, [this, pipeline](const QString& cpu) {
    Pipeline next = pipeline;
    next.setValue("mcpu", cpu);
    session_.run(next);
  });
  catalog_.targets([picker, pipeline, triple](const std::vector<KnownTarget>& targets) {
    if (!picker)
      return;
    const KnownTarget* target = findTarget(targets, triple);
    if (!target)
      return picker->explain(triple.isEmpty() ? tr("Choose a target first.")
                                              : tr("LLVM has no back end for %1.").arg(triple));
    std::vector<Choice> choices{unnamed("-mcpu")};
    for (const QString& cpu : target->cpus)
      choices.push_back({cpu, {.title = cpu, .toolTip = "-mcpu=" + cpu}});
    picker->offer(std::move(choices), pipeline.value("mcpu").value_or(QString()));
  });
}

} // namespace irstep::ui
