#include "core/trace/origin.h"
#include "ui/session/session.h"

namespace irstep::ui {

bool Session::canReplay() const {
  return !shown_.recorded.trace ||
         shown_.recorded.trace->command().origin == trace::Origin::Recorder;
}

bool Session::canRun() const {
  return !shown_.recorded.trace || shown_.recorded.trace->command().origin != trace::Origin::Log;
}

QString Session::whyUnavailable(const QString& what) const {
  if (canReplay())
    return {};
  return tr("%1 needs irstep’s own recorder, but %2.")
      .arg(what, toQString(trace::whyNoReplay(shown_.recorded.trace->command().origin)));
}

void Session::openLog(const Source& log, Wish wish) {
  tracePath_ = log.path;
  wish_ = std::move(wish);
  coming_ = {.source = {.name = log.name}};
  activity_ = Activity::Importing;
  emit stateChanged();
  recording_.import(log);
}

void Session::openImported(const Recorded& recorded, const QString& name) {
  recording_.abandon();
  activity_ = Activity::Importing;
  tracePath_.clear();
  wish_ = Wish{.function = selection_.isValid() ? wishToStay(selection_).function : std::nullopt};
  coming_ = {.source = {.name = name}};
  finish(recorded, {});
}

/// What was open stays until the log has given its first steps.
void Session::showImport(const Recorded& recorded, bool ended) {
  const bool first = !coming_.recorded.trace;
  if (first) {
    std::optional<Wish> wish = std::exchange(wish_, {});
    forget();
    wish_ = std::move(wish);
    coming_.source.bytes = noInputNote();
    document_.reset(coming_.source);
    setPipeline({.tool = "opt"}, false);
    emit opened(tracePath_);
  }
  show(recorded, ended);
  if (first)
    emit stateChanged();
}

QByteArray Session::noInputNote() {
  return tr("; A log does not hold its input. Step 0 shows the first code in it.\n").toUtf8();
}

} // namespace irstep::ui
