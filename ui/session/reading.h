#pragma once

#include "core/trace/modules.h"
#include "ui/pipeline/run_lines.h"
#include "ui/session/notice.h"

namespace irstep::ui {

/// What it takes for LLVM to read the document: one module of several, or a flag for its parser.
/// The document itself stays whole, and so does its file when it is saved.
class Reading {
public:
  explicit Reading(const Document& document) : document_(&document) {}

  /// What is run: the document, or its chosen module on the lines that it has there.
  [[nodiscard]] Source input() const;
  /// To choose from. None while the document is read whole. They point into the document.
  [[nodiscard]] std::vector<trace::ModuleText> modules() const;
  [[nodiscard]] std::optional<std::size_t> module() const { return module_; }
  /// What was done for the user, who must be told.
  [[nodiscard]] const Notice& notice() const { return notice_; }

  /// For a document that was just opened. Gives its first RUN line that can be used, if that is
  /// wanted.
  std::optional<Pipeline> begin(bool wantsRunLine);
  void choose(std::size_t module) { module_ = module; }
  /// In a test for `split-file`, chooses what the line reads.
  void follow(const RunLine& line);
  void dropNotice() { notice_ = {}; }
  /// After a run whose input did not parse, the flags to add for another try. They are none if a
  /// module was chosen instead. Nothing if no try would help.
  std::optional<QStringList> recover(const trace::Ending& ending, const Pipeline& pipeline);

private:
  void tell(const QString& text, const QString& detail);

  const Document* document_;
  std::optional<std::size_t> module_;
  QStringList neededFlags_;
  Notice notice_;
};

/// `a.ll`, or `@main` for a module that has no name.
QString titleOf(const trace::ModuleText& module);

} // namespace irstep::ui
