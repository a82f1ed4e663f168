#pragma once

#include "ui/session/pipeline/pipeline.h"

namespace irstep::ui {

/// What clang would do with the IR that it makes.
struct Build {
  /// The `llc --opt` that does the same.
  Pipeline command;
  /// What of it that command does not do, as a sentence; empty if it does all.
  QString caveat;
  /// The last passes are not clang's to run, so its list of passes says nothing of ours.
  bool leavesRestToLinker = false;
  /// What the command needs too if the module has assembly outside its functions.
  QStringList forAssembly;
};

/// From the words of the `clang -cc1` that the driver would run.
Build buildOf(const QStringList& frontend, const QString& directory);

/// A caveat on the passes that only one side has, or nothing. Both are as `-print-pipeline-passes`
/// gives them.
QString comparePasses(const QString& clangs, const QString& ours);

/// The run before this one.
struct LastRun {
  /// What clang would have done.
  Pipeline build;
  /// What ran.
  Pipeline command;
  /// Whether clang had the flags that it has now.
  bool hadSameFlags = false;
};

/// Carries the change from the last build to `now` over to a command that the user may have edited.
/// What was typed since the last run stays; what was typed earlier gives way only to new flags for
/// clang. With no `last` the command is the user's alone, and gets only the flags that it does not
/// name.
Pipeline follow(Pipeline command, const std::optional<LastRun>& last, const Pipeline& now);

/// The build's command, for the target that `current` names.
Pipeline restored(const Build& build, const Pipeline& current);

/// Whether the command does something else than the build, our own flags apart.
bool departsFrom(const Build& build, const Pipeline& command);

} // namespace irstep::ui
