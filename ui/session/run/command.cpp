#include "ui/session/run/command.h"

#include "core/trace/includes.h"
#include "ui/session/pipeline/presets.h"

#include <QDir>

namespace irstep::ui {

Pipeline RunCommand::forRecorder(Pipeline pipeline) const {
  for (QString& argument : pipeline.arguments)
    if (const QString name = argument.section(':', 1);
        flagName(argument) == "replace" && editPaths_.contains(name))
      argument = argument.section(':', 0, 0) + ':' + editPaths_[name];
  if (passTimeout != 0 && !pipeline.value("pass-timeout"))
    pipeline.arguments << QString("--pass-timeout=%1").arg(passTimeout);
  pipeline.takeValues("remarks");
  pipeline.arguments << "--remarks";
  if (!trustedInput)
    pipeline.arguments << toQString(trace::withholdIncludesFlag);
  return pipeline;
}

void RunCommand::set(const Pipeline& pipeline, bool isSomeoneElses) {
  const VettedPipeline result = isSomeoneElses ? vet(pipeline) : VettedPipeline{pipeline};
  // Running the same again is no answer to whether the rest may run.
  if (isSomeoneElses || pipeline != pipeline_ || pipeline == whole_) {
    whole_ = pipeline;
    withheld_ = result.withheld;
  }
  pipeline_ = result.safe;
}

void RunCommand::follow(const Pipeline& pipeline) {
  if (whole_ == pipeline_)
    whole_ = pipeline;
  pipeline_ = pipeline;
}

void RunCommand::change(const QStringList& added, const QStringList& removed) {
  for (Pipeline* pipeline : {&pipeline_, &whole_}) {
    pipeline->arguments << added;
    for (const QString& flag : removed)
      pipeline->arguments.removeOne(flag);
  }
}

Insertion RunCommand::adopt(const trace::Trace& trace, const Source& input) {
  // The plugin stores the command of the compiler that loaded it, which is none that we can run.
  Pipeline stored = trace.command().origin == trace::Origin::Plugin
                        ? defaultPipeline(input.format(), input.text())
                        : pipelineOfTrace(trace.command(), trace.input());
  // How long to wait is the setting of whoever recorded it.
  for (const char* flag : {"pass-timeout", "remarks", "replace"})
    stored.takeValues(flag);
  set(stored, true);
  // The text comes from the trace, so no file that the trace names is read.
  for (const trace::Edit& edit : trace.command().edits) {
    const QString flag = QString("--replace=%1:").arg(edit.after);
    try {
      change({flag + addEdit(QByteArray::fromStdString(edit.text))});
    } catch (const trace::Error&) {
      // The trace can still be read, and a run says that the edit cannot.
      change({flag + "unsaved-edit"});
    }
  }
  return Insertion::takeFrom(pipeline_);
}

QString RunCommand::addEdit(const QByteArray& text) {
  if (!editFolder_ || !editFolder_->isValid())
    editFolder_.emplace(QDir::temp().filePath("irstep-XXXXXX"));
  if (!editFolder_->isValid())
    throw trace::Error(QObject::tr("Cannot make a folder for the edit: %1.")
                           .arg(editFolder_->errorString())
                           .toStdString());
  const QString name = QString("edit-%1").arg(editPaths_.size() + 1);
  writeFile(editFolder_->filePath(name), text);
  editPaths_[name] = editFolder_->filePath(name);
  return name;
}

void RunCommand::forget() {
  withheld_.clear();
  trustedInput.reset();
}

} // namespace irstep::ui
