#include "ui/compile/compiler.h"

#include "ui/pipeline/shell_words.h"

namespace irstep::ui {
namespace {

/// One that was not asked for must not keep the file from opening, so its faults go to `log`.
std::optional<ClangFlags> searchDatabases(const Source& source, QString& log) {
  for (const QString& database : source.path.isEmpty() ? QStringList() : databasesNear(source.path))
    try {
      if (std::optional<ClangFlags> flags = readDatabase(database, source.path))
        return flags;
    } catch (const trace::Error& error) {
      log += QString(error.what()) + '\n';
    }
  return std::nullopt;
}

ClangFlags readChosen(const QString& database, const Source& source) {
  if (std::optional<ClangFlags> flags = readDatabase(database, source.path))
    return *flags;
  throw trace::Error(
      Compiler::tr("%1 has no command for %2.").arg(database, source.name).toStdString());
}

} // namespace

void Compiler::reset() {
  cancel();
  result_ = {};
  lastTargetFlags_.reset();
  lastCommand_.reset();
  setFlags({});
  databaseToRead_.emplace();
}

void Compiler::setFlags(ClangFlags flags) {
  flags_ = std::move(flags);
  databaseToRead_.reset();
  emit flagsChanged();
}

void Compiler::allowWithheld() {
  ClangFlags flags = flags_;
  flags.text = (flags.text + ' ' + joinWords(std::exchange(flags.withheld, {}))).trimmed();
  setFlags(flags);
}

void Compiler::compile(const Source& source, const Pipeline& pipeline,
                       const std::function<void()>& done) {
  const auto work = [source, given = pipeline, known = flags_, database = databaseToRead_,
                     lastTarget = lastTargetFlags_, last = lastCommand_,
                     recorder = recorder_](const std::stop_token& stop) -> Result {
    ClangFlags flags = known;
    Pipeline wanted = given;
    QString log;
    try {
      if (database)
        flags = database->isEmpty() ? searchDatabases(source, log).value_or(flags)
                                    : readChosen(*database, source);
    } catch (const trace::Error& error) {
      return {{.error = CompileError{error.what()}}, source, wanted, flags};
    }
    // Of the flags and the command, the one that was changed last chooses the target.
    if (lastTarget && *lastTarget != targetFlagsOf(flags))
      for (const char* flag : {"mtriple", "march", "mcpu"})
        wanted.takeValues(flag);
    const std::optional<Build> build =
        askForBuild(findClang(), recorder, source, flags, wanted, stop);
    if (build)
      wanted = follow(wanted, last, build->command);
    Compiled compiled = compileToIr(findClang(), source, flags, wanted, stop);
    compiled.log.prepend(log);
    return {std::move(compiled), source, wanted, flags, build};
  };
  jobs_.run(work, [this, done](Result result) {
    result_ = std::move(result);
    lastTargetFlags_ = targetFlagsOf(result_.flags);
    if (result_.build)
      lastCommand_ = result_.build->command;
    // Flags that were typed meanwhile stay.
    if (databaseToRead_)
      setFlags(result_.flags);
    done();
  });
}

} // namespace irstep::ui
