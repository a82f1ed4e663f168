#pragma once

#include "ui/base/theme/theme.h"
#include "ui/session/input/document.h"

#include <QWidget>

class QLabel;

namespace irstep::ui {

class CodeEditor;
class FindBar;
class InputEditor;

/// Edits the document. Bytes pass through unchanged, so saving keeps CRLF and stray bytes.
class InputPane : public QWidget {
  Q_OBJECT

public:
  InputPane(Document& document, Theme& theme, QWidget* parent = nullptr);

  [[nodiscard]] CodeEditor& editor() const;
  [[nodiscard]] FindBar& findBar() const { return *findBar_; }
  /// Puts a bar above the text.
  void addHeader(QWidget* bar);
  /// Marks the place and puts the caret there.
  void showError(int line, int column, const QString& message);

protected:
  void showEvent(QShowEvent* event) override;

private:
  void load();
  void store();

  Document& document_;
  InputEditor* editor_;
  FindBar* findBar_;
  QLabel* bitcodeNote_;
  /// A large input is put in the editor only if someone looks at it.
  bool stale_ = true;
  QString loadedPath_;
};

} // namespace irstep::ui
