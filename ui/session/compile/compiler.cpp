#include "ui/session/compile/compiler.h"

#include "ui/session/pipeline/shell_words.h"

#include <QFileInfo>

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

/// The command without those parts of its target that no longer choose it.
Pipeline withoutStaleTarget(Pipeline command, const ClangFlags& flags,
                            const Compiler::Result& last) {
  const auto isUnedited = [&](const char* flag) {
    return command.value(flag) == last.pipeline.value(flag);
  };
  // With no triple, the name of a GPU chooses the target.
  const bool onlyGpuIsLeft = !isUnedited("mtriple") && !command.value("mtriple") &&
                             command.value("mcpu").value_or(QString()).startsWith("gfx");
  if (last.hasAddedCpu && isUnedited("mcpu") && !onlyGpuIsLeft)
    command.takeValues("mcpu");
  // Of the flags and the command, the one that was changed last chooses the target.
  if (targetFlagsOf(last.flags) != targetFlagsOf(flags))
    for (const char* flag : {"mtriple", "march", "mcpu"})
      if (isUnedited(flag))
        command.takeValues(flag);
  return command;
}

/// `last` has no source, and is empty before the first compilation.
Compiler::Result buildAndCompile(const QString& recorder, const Source& source,
                                 const ClangFlags& flags, const Pipeline& given,
                                 const Compiler::Result& last,
                                 const std::optional<Pipeline>& lastBuild,
                                 const std::stop_token& stop) {
  const bool isFirst = last.pipeline.tool.isEmpty();
  const Pipeline target = isFirst ? given : withoutStaleTarget(given, flags, last);
  Build build;
  try {
    build = askForBuild(findClang(), recorder, source, flags, target, stop);
  } catch (const trace::Error& error) {
    // Our flags for making IR can mask the one that clang refuses.
    Compiled failed = compileToIr(findClang(), source, flags, target, stop);
    return {{.log = failed.log, .error = failed.error.value_or(CompileError{error.what()})},
            source,
            target,
            flags};
  }
  std::optional<LastRun> lastRun;
  if (lastBuild)
    lastRun = {*lastBuild, isFirst ? *lastBuild : last.pipeline,
               !isFirst && last.flags.text == flags.text};
  const auto command = [&] {
    Pipeline edited = given;
    // A CPU that is replaced keeps its place.
    for (const char* flag : {"mtriple", "march", "mcpu"})
      if (!target.value(flag) && !build.command.value(flag))
        edited.takeValues(flag);
    return follow(edited, lastRun, build.command);
  };
  Compiled compiled = compileToIr(findClang(), source, flags, command(), stop);
  if (compiled.ir.contains("\nmodule asm "))
    build.command.arguments << build.forAssembly;
  return {std::move(compiled), source, command(), flags, build, !target.value("mcpu")};
}

} // namespace

void Compiler::reset() {
  cancel();
  result_ = {};
  lastBuild_.reset();
  mayBeCxx_ = false;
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
  flags.allowedFiles << result_.withheld;
  setFlags(flags);
}

void Compiler::compile(const Source& source, const Pipeline& pipeline,
                       const std::function<void()>& done) {
  const Result last{
      .pipeline = result_.pipeline, .flags = result_.flags, .hasAddedCpu = result_.hasAddedCpu};
  const auto work = [source, pipeline, known = flags_, database = databaseToRead_, last,
                     lastBuild = lastBuild_, mayBeCxx = mayBeCxx_,
                     recorder = recorder_](const std::stop_token& stop) -> Result {
    ClangFlags flags = known;
    QString log;
    try {
      if (database)
        flags = database->isEmpty() ? searchDatabases(source, log).value_or(flags)
                                    : readChosen(*database, source);
    } catch (const trace::Error& error) {
      return {{.error = CompileError{error.what()}}, source, pipeline, flags, {}, last.hasAddedCpu};
    }
    Result result = buildAndCompile(recorder, source, flags, pipeline, last, lastBuild, stop);
    if (mayBeCxx && result.error && result.error->line != 0) {
      Source other = source;
      other.name = QFileInfo(source.name).completeBaseName() + ".cpp";
      if (Result second = buildAndCompile(recorder, other, flags, pipeline, last, lastBuild, stop);
          !second.error || !second.withheld.isEmpty() || second.error->line > result.error->line)
        result = std::move(second);
    }
    result.log.prepend(log);
    return result;
  };
  jobs_.run(work, [this, done](Result result) {
    result_ = std::move(result);
    mayBeCxx_ = false;
    if (result_.build)
      lastBuild_ = result_.build->command;
    // Flags that were typed meanwhile stay.
    if (databaseToRead_)
      setFlags(result_.flags);
    done();
  });
}

} // namespace irstep::ui
