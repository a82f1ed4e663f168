#include "ui/session/session.h"

namespace irstep::ui {

void Session::compileAndRecord(Run run) {
  recording_.abandon();
  coming_ = {};
  activity_ = Activity::Recording;
  compiler_.compile(run.source, pipeline_, [this, run]() mutable {
    if (activity_ != Activity::Recording)
      return; // A trace or a log is being opened.
    const Compiler::Result& result = compiler_.result();
    if (result.pipeline != pipeline_) {
      if (unvetted_ == pipeline_)
        unvetted_ = result.pipeline;
      run.pipeline = pipeline_ = result.pipeline;
      run.insertion = Insertion::takeFrom(run.pipeline);
      emit pipelineChanged();
    }
    if (const std::optional<CompileError>& error = result.error) {
      Notice notice{tr("%1 could not be compiled").arg(run.source.name), error->message};
      if (error->line != 0) {
        notice.text = tr("%3 has an error at line %1, column %2")
                          .arg(error->line)
                          .arg(error->column)
                          .arg(run.source.name);
        notice.remedies.push_back(Remedy::ShowInput);
      }
      if (!result.log.isEmpty())
        notice.remedies.push_back(Remedy::ShowLog);
      return endWithoutIr(notice);
    }
    sources_ = result.sources;
    run.source = {irNameOf(run.source), {}, result.ir};
    record(run, Activity::Recording);
  });
  report({});
  emit stateChanged();
}

void Session::endWithoutIr(const Notice& notice) {
  compiler_.cancel();
  activity_ = Activity::Idle;
  shown_ = {};
  earlier_.clear();
  selection_.setTrace(nullptr);
  report(notice);
  emit stateChanged();
  emit finished();
}

} // namespace irstep::ui
