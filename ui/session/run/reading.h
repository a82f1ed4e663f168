#pragma once

#include "core/text/modules.h"
#include "ui/session/pipeline/run_lines.h"
#include "ui/session/run/notice.h"

namespace irstep::ui {

/// What it takes for LLVM to read the document: one module of several, a flag for its parser, or
/// what an excerpt lacks. The document itself stays whole, and so does its file when it is saved.
class Reading {
public:
  explicit Reading(const Document& document) : document_(&document) {}

  /// What is run: the document, or its chosen module on the lines that it has there.
  [[nodiscard]] Source input() const;
  /// To choose from. None while the document is read whole. They point into the document.
  [[nodiscard]] std::vector<text::ModuleText> modules() const;
  [[nodiscard]] std::optional<std::size_t> module() const { return module_; }
  /// Whether `input` may be other than the document.
  [[nodiscard]] bool altersText() const { return module_ || completes_; }
  /// Whether the text is still the one that was opened.
  [[nodiscard]] bool isAsOpened() const { return isAsOpened_; }
  /// What was done for the user, who must be told.
  [[nodiscard]] const Notice& notice() const { return notice_; }

  /// For a document that was just opened. Gives its first RUN line that can be used, if that is
  /// wanted.
  std::optional<Pipeline> begin(bool wantsRunLine);
  /// Before a run. If the text has changed, forgets all that was worked out for the earlier one,
  /// and gives the flags that were added for it. A module that the user chose stays.
  QStringList renew();
  void choose(std::size_t module);
  /// In a test for `split-file`, chooses what the line reads.
  void follow(const RunLine& line);
  void tell(const QString& text, const QString& detail);
  void dropNotice();
  /// After a run whose input did not parse, the flags to add for another try. They are none if
  /// `input` has changed instead. Nothing if no try would help.
  std::optional<QStringList> recover(const trace::Ending& ending, const Pipeline& pipeline);

private:
  void tellOf(const RunLines& lines);
  /// What an edit has broken is a slip, to be shown, unless the text needed the same help before.
  bool mayHelp(const QString& help);

  const Document* document_;
  /// What all below was worked out for.
  QByteArray bytes_;
  std::optional<std::size_t> module_;
  bool isChosen_ = false;
  bool completes_ = false;
  bool isAsOpened_ = false;
  bool tellsOfRunLines_ = false;
  QStringList addedFlags_;
  Notice notice_;
  /// For `mayHelp`. It outlasts changes.
  QStringList helps_;
};

/// `a.ll`, or `@main` for a module that has no name.
QString titleOf(const text::ModuleText& module);

} // namespace irstep::ui
