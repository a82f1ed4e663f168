#pragma once

#include "ui/base/editor/code_editor.h"

namespace irstep::ui {

/// Edits IR and MIR, or C and its kin.
class InputEditor : public CodeEditor {
public:
  using CodeEditor::CodeEditor;

  void setLikeC(bool likeC);

protected:
  void applyTheme() override;
  void decorate(int line) override;
  [[nodiscard]] QString explanationAt(int line, std::size_t column) const override;

private:
  bool likeC_ = false;
};

} // namespace irstep::ui
