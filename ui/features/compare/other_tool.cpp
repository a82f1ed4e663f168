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

/// With it, `llc` copies a function's inline assembly to its output and never parses it, so it does
/// not matter how `.incbin` is spelled. `opt` parses none.
constexpr const char* unparsedAssemblyFlag = "-no-integrated-as";

/// What no flag guards against. Each test errs on the side of asking.
QString howFilesMayBeRead(const Pipeline& pipeline, const std::optional<QByteArray>& input,
                          const QByteArray& help) {
  // Symbol tables and summaries parse it. Exporting a summary of type tests makes it of metadata.
  static const QRegularExpression moduleAssembly(R"(module[\s\0]*+(asm|;|/\*)|summary-action)");
  // The target is named in the command, or in a string that may have escapes.
  static const QRegularExpression bpf(R"((b|\\62)(p|\\70)(f|\\66))");
  if (!input)
    return OtherTool::tr("irstep cannot read this bitcode, so it cannot rule out assembly in it");
  const QString text = QString::fromLatin1(*input) + '\n' + pipeline.arguments.join(' ');
  if (text.contains(moduleAssembly))
    return OtherTool::tr("The input has assembly outside its functions");
  if (pipeline.tool == "llc" && text.contains("DICompileUnit") && text.contains(bpf))
    return OtherTool::tr("For BPF, llc opens the files that the input’s debug information names");
  if (pipeline.tool == "llc" && !help.contains(unparsedAssemblyFlag))
    return OtherTool::tr("This llc would parse any inline assembly in the input");
  return {};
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

void OtherTool::run(const QString& program, const Pipeline& pipeline, const Source& source,
                    bool isTrusted) {
  cancel();
  program_ = program;
  pipeline_ = pipeline;
  source_ = source;
  isTrusted_ = isTrusted;
  error_.clear();
  if (pipeline.value("opt"))
    return fail(tr("One program cannot run a pipe. Make the command opt or llc alone."));
  folder_ = std::make_shared<QTemporaryDir>(QDir::temp().filePath("irstep-XXXXXX"));
  if (!folder_->isValid())
    return fail(tr("Cannot make a folder for the log in %1: %2.")
                    .arg(QDir::tempPath(), folder_->errorString()));
  start({"--help-hidden"}, [this](const Process::Exit&) { inspectInput(); });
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

void OtherTool::inspectInput() {
  QFile output(outputPath());
  help_ = output.open(QIODevice::ReadOnly) ? output.read(4 << 20) : QByteArray();
  if (!help_.contains("-print-after-all"))
    return fail(tr("It is no opt or llc: its help does not list -print-after-all."));
  QDir(folder_->path()).mkdir("input");
  try {
    writeFile(inputPath(), source_.bytes);
  } catch (const trace::Error& error) {
    return fail(error.what());
  }
  if (isTrusted_ || source_.format() != trace::InputFormat::Bitcode)
    return compile(source_.bytes);
  process_.start({import_.recorder(), {"opt", "-S", inputPath()}},
                 [this](const Process::Exit& exit) {
                   compile(exit.succeeded() ? std::optional(exit.output) : std::nullopt);
                 });
}

void OtherTool::compile(const std::optional<QByteArray>& text) {
  if (const QString how = isTrusted_ ? QString() : howFilesMayBeRead(pipeline_, text, help_);
      !how.isEmpty()) {
    cancel();
    return emit trustWanted(tr("%1. That can read files of yours, and irstep cannot withhold them "
                               "from another program. It was not run.")
                                .arg(how));
  }
  // Bitcode would get a symbol table, and an object file would have the assembly parsed after all.
  QStringList output{"-disable-output"};
  if (pipeline_.tool == "llc")
    output = {"-filetype=asm", "-o", "/dev/null"};
  if (pipeline_.tool == "llc" && !isTrusted_) {
    pipeline_.takeValues(flagName(unparsedAssemblyFlag));
    output << unparsedAssemblyFlag;
  }
  start(stockArguments(pipeline_, inputPath(), source_.format())
            << printFlags(pipeline_, source_, help_) << output,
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
