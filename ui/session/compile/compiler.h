#pragma once

#include "ui/base/jobs.h"
#include "ui/session/compile/clang.h"
#include "ui/session/pipeline/presets.h"

namespace irstep::ui {

/// Turns the open source file into IR off the UI thread, and keeps its flags.
class Compiler : public QObject {
  Q_OBJECT

public:
  struct Result : Compiled {
    Source source;
    /// The one that was given, having followed the flags.
    Pipeline pipeline;
    ClangFlags flags;
    std::optional<Build> build;
    /// The command's `-mcpu` is clang's choice, not the user's.
    bool hasAddedCpu = false;
  };

  /// `recorder` is the path of irstep-cli.
  explicit Compiler(QString recorder) : recorder_(std::move(recorder)) {}

  [[nodiscard]] const ClangFlags& flags() const { return flags_; }
  /// Of the last compilation that ended.
  [[nodiscard]] const Result& result() const { return result_; }
  [[nodiscard]] bool isBusy() const { return jobs_.isBusy(); }

  /// For another file, whose flags are looked for when it is first compiled.
  void reset();
  /// A command that only stands in for clang's, until that is known.
  Pipeline startingCommand() { return lastBuild_.emplace(pipelineForSourceCode()); }
  void setFlags(ClangFlags flags);
  /// The next compilation takes its flags from there.
  void useDatabase(const QString& path) { databaseToRead_ = path; }
  void allowWithheld();
  /// The next compilation tries C++ if the source is not C, and names its result accordingly.
  void doubtLanguage() { mayBeCxx_ = true; }

  /// Supersedes the compilation that is under way. `done` runs on the UI thread.
  void compile(const Source& source, const Pipeline& pipeline, const std::function<void()>& done);
  void cancel() { jobs_.cancel(); }

signals:
  void flagsChanged();

private:
  QString recorder_;
  ClangFlags flags_;
  /// Empty for the nearest that has the file.
  std::optional<QString> databaseToRead_;
  /// What the flags last called for.
  std::optional<Pipeline> lastBuild_;
  bool mayBeCxx_ = false;
  Result result_;
  Jobs jobs_;
};

} // namespace irstep::ui
