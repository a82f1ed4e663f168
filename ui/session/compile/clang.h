#pragma once

#include "ui/session/compile/build.h"
#include "ui/session/compile/database.h"
#include "ui/session/input/dialect.h"

#include <stop_token>

namespace irstep::ui {

struct CompileError {
  QString message;
  /// In the file that was compiled, from 1; 0 if the error has no place there.
  int line = 0;
  int column = 0;
};

struct Compiled {
  /// Empty if clang failed.
  QByteArray ir;
  /// The text that the IR's line tables refer to. The IR has none of it, and no folder of the
  /// user's.
  std::vector<trace::SourceFile> sources;
  /// Its command, and all that it printed.
  QString log;
  std::optional<CompileError> error;
  /// Files that the code includes or embeds, and that wait for the user's leave. If there are any,
  /// that is the error.
  QStringList withheld;
};

/// That of the LLVM that we were built with, or else `clang-22` on the path; empty if neither is.
QString findClang();

/// Makes unoptimized IR that can be optimized, for the target that `pipeline` names, or else for
/// that of the flags. It blocks until clang ends or is stopped.
Compiled compileToIr(const QString& clang, const Source& source, const ClangFlags& flags,
                     const Pipeline& pipeline, const std::stop_token& stop);

/// Asks clang what it would do with that IR, and has `recorder`, which is irstep-cli, say whether
/// it would run the same passes. Throws `trace::Error`, with clang's reason, if it refuses the
/// flags.
Build askForBuild(const QString& clang, const QString& recorder, const Source& source,
                  const ClangFlags& flags, const Pipeline& pipeline, const std::stop_token& stop);

/// Those that choose a target or a CPU, each with its value in the same word.
QStringList targetFlagsOf(const ClangFlags& flags);

/// The first error in clang's output. One in a header is placed at the `#include` in `file`.
std::optional<CompileError> firstError(const QString& output, const QString& file);

} // namespace irstep::ui
