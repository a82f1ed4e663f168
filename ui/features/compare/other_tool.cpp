#include "ui/features/compare/other_tool.h"

#include "ui/session/input/log_text.h"

#include <QDir>
#include <QRegularExpression>

namespace irstep::ui {
namespace {

/// Up to here, a log that repeats the module after every change stays small.
constexpr qsizetype smallInput = qsizetype(64) << 10;

/// The flags that make the log tell the most at a size that can be borne.
QStringList printFlags(const Pipeline& pipeline, const Source& source, const QByteArray& help) {
  // The legacy manager has -print-changed only in later versions, and only for machine code.
  if (pipeline.tool == "llc" || !help.contains("-print-changed") ||
      pipeline.value("enable-new-pm") == "0")
    return {"-print-before-all", "-print-after-all"};
  if (source.bytes.size() <= smallInput)
    return {"-print-changed", "-print-module-scope"};
  if (help.contains("-print-loop-func-scope"))
    return {"-print-changed", "-print-loop-func-scope"};
  return {"-print-changed"};
}

} // namespace

OtherTool::OtherTool(QString recorder, QObject* parent)
    : QObject(parent), import_(std::move(recorder)) {
  connect(&import_, &Recording::finished, this,
          [this](const Recorded& recorded, const QString& problem) {
            if (!problem.isEmpty() || !recorded.trace || recorded.trace->steps().empty())
              return fail(error_.isEmpty() ? problem : error_);
            cancel();
            emit finished(recorded, error_);
          });
}

void OtherTool::run(const QString& program, const Pipeline& pipeline, const Source& source) {
  cancel();
  program_ = program;
  error_.clear();
  if (pipeline.value("opt"))
    return fail(tr("One program cannot run a pipe. Make the command opt or llc alone."));
  folder_ = std::make_shared<QTemporaryDir>(QDir::temp().filePath("irstep-XXXXXX"));
  if (!folder_->isValid())
    return fail(tr("Cannot make a folder for the log in %1: %2.")
                    .arg(QDir::tempPath(), folder_->errorString()));
  start({"--help-hidden"},
        [this, pipeline, source](const Process::Exit&) { compile(pipeline, source); });
}

void OtherTool::start(const QStringList& arguments,
                      const std::function<void(const Process::Exit&)>& then) {
  process_.start({.program = program_,
                  .arguments = arguments,
                  .outputFile = outputPath(),
                  .mergesErrors = true,
                  .needs = folder_},
                 [this, then](const Process::Exit& exit) {
                   exit.startError.isEmpty()
                       ? then(exit)
                       : fail(tr("It cannot be started: %1.").arg(exit.startError));
                 });
}

void OtherTool::compile(const Pipeline& pipeline, const Source& source) {
  QFile output(outputPath());
  const QByteArray help = output.open(QIODevice::ReadOnly) ? output.read(4 << 20) : QByteArray();
  if (!help.contains("-print-after-all"))
    return fail(tr("It is no opt or llc: its help does not list -print-after-all."));
  QDir(folder_->path()).mkdir("input");
  const QString input = folder_->filePath("input/" + source.name);
  try {
    writeFile(input, source.bytes);
  } catch (const trace::Error& error) {
    return fail(error.what());
  }
  start(stockArguments(pipeline, input, source.format())
            << printFlags(pipeline, source, help) << "-o" << "/dev/null",
        std::bind_front(&OtherTool::importLog, this));
}

void OtherTool::importLog(const Process::Exit& exit) {
  if (exit.signal != 0)
    error_ = tr("It was ended by signal %1.").arg(exit.signal);
  else if (exit.status != 0)
    error_ = tr("It ended with status %1.").arg(exit.status);
  if (isLogFile(outputPath(), true))
    return import_.import({.name = "log", .path = outputPath()});
  if (const QString said = complaint(); !said.isEmpty())
    fail(said);
  else
    fail(error_.isEmpty() ? tr("It ran no pass that prints its code.") : error_);
}

QString OtherTool::complaint() const {
  QFile output(outputPath());
  output.open(QIODevice::ReadOnly);
  QString text = QString::fromUtf8(output.read(2000)).remove(folder_->filePath("input/")).trimmed();
  if (text.contains(QRegularExpression(R"(:\d+:\d+: (error|warning)|Producer: 'LLVM)")))
    text.prepend(tr("It cannot read this input, which may be too new or too old for it.\n"));
  return text;
}

void OtherTool::fail(const QString& message) {
  cancel();
  emit failed(message);
}

void OtherTool::cancel() {
  import_.abandon();
  process_.abandon();
  folder_.reset();
}

} // namespace irstep::ui
