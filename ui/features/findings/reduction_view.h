#pragma once

#include "core/trace/destination.h"
#include "ui/base/theme/theme.h"
#include "ui/features/findings/investigation.h"

#include <QSplitter>

class QHBoxLayout;
class QLabel;
class QPlainTextEdit;

namespace irstep::ui {

class CodeEditor;

/// The reduced test beside its bug report.
class ReductionView : public QSplitter {
  Q_OBJECT

public:
  ReductionView(const Investigation& investigation, Theme& theme, QWidget* parent = nullptr);

  /// The selection in the half that has the focus.
  void copy();

signals:
  void saveRequested(const QString& name, const QByteArray& bytes, trace::FileKind kind);
  void openRequested();
  /// For the status bar.
  void said(const QString& message);

private:
  /// Gives the row of its buttons.
  QHBoxLayout* addHalf(const QString& title, QLabel* detail, QWidget* text, bool isTest);
  void addButton(QHBoxLayout& row, const QString& name, const char* icon, const QString& text,
                 const std::function<void()>& act);
  void refresh();

  const Investigation& investigation_;
  Theme& theme_;
  report::Reduced shown_;
  CodeEditor* test_;
  QPlainTextEdit* report_;
  QLabel* size_;
};

} // namespace irstep::ui
