#include "ui/session/notice.h"

#include "ui/lists/demangle.h"

#include <QObject>

namespace irstep::ui {
namespace {

QString verbFor(trace::FailureKind kind) {
  switch (kind) {
  case trace::FailureKind::Crash:
    return QObject::tr("crashed");
  case trace::FailureKind::Timeout:
    return QObject::tr("ran out of time");
  case trace::FailureKind::OutOfMemory:
    return QObject::tr("ran out of memory");
  case trace::FailureKind::Refused:
    return QObject::tr("cannot run");
  case trace::FailureKind::FatalError:
    break;
  }
  return QObject::tr("failed");
}

} // namespace

QString toQString(std::string_view text) {
  return QString::fromUtf8(text.data(), qsizetype(text.size()));
}

Notice outcomeOf(const trace::Trace& trace, const Pipeline& pipeline) {
  const std::optional<trace::Ending>& ending = trace.ending();
  Notice notice;
  if (trace.failure() && !trace.steps().empty()) {
    const trace::Step& step = trace.steps().back();
    notice.text = toQString(step.pass) + ' ' + verbFor(trace.failure()->kind);
    if (step.unit)
      notice.text += QObject::tr(" on %1").arg(demangle(trace.unit(*step.unit).name));
    notice.detail = toQString(trace.failure()->summary);
    notice.remedies = {Remedy::ShowFailure};
  } else if (!ending) {
    return {QObject::tr("This trace ends early"),
            QObject::tr("Its recording was cut short, or is still going on."), false};
  } else if (ending->stopped) {
    return {QObject::tr("Stopped"), QObject::tr("The steps so far can be read."), false};
  } else if (ending->line != 0) {
    return {QObject::tr("The input has an error at line %1, column %2")
                .arg(ending->line)
                .arg(ending->column),
            toQString(ending->error),
            true,
            {Remedy::ShowInput}};
  } else if (!ending->error.empty() || ending->exitStatus != 0) {
    notice.text = (trace.steps().empty() ? QObject::tr("%1 could not run")
                                         : QObject::tr("%1 reported an error"))
                      .arg(pipeline.tool);
    notice.detail = toQString(ending->error);
  } else {
    return {};
  }
  const bool inAddedPass = !trace.steps().empty() && trace.steps().back().inserted;
  if (pipeline.tool == "llc" && !pipeline.value("mcpu") && !trace.steps().empty() && !inAddedPass) {
    notice.detail += QObject::tr(
        "\nThe command names no CPU, and the target’s default may lack what this code needs.");
    notice.remedies.insert(notice.remedies.begin(), Remedy::PickCpu);
  }
  if (!logOf(trace).isEmpty())
    notice.remedies.push_back(Remedy::ShowLog);
  return notice;
}

QString logOf(const trace::Trace& trace) {
  QString log = trace.ending() ? toQString(trace.ending()->log) : QString();
  if (trace.failure())
    if (const QString message = toQString(trace.failure()->message).trimmed();
        !log.contains(message))
      log += message;
  return log;
}

} // namespace irstep::ui
