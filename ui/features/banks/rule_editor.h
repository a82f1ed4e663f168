#pragma once

#include "ui/base/editor/code_editor.h"

namespace irstep::ui {

/// An editor for the rows of docs/bank-rules.md.
class RuleEditor : public CodeEditor {
public:
  explicit RuleEditor(Theme& theme, QWidget* parent = nullptr);

  /// Counted from 1.
  void selectLine(int line);

protected:
  void decorate(int line) override;
  [[nodiscard]] QString explanationAt(int line, std::size_t column) const override;
};

} // namespace irstep::ui
