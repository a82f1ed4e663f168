#pragma once

#include "ui/features/diff/diff_editor.h"

#include <QFrame>

class QHBoxLayout;
class QLabel;
class QPlainTextEdit;
class QStackedLayout;

namespace irstep::ui {

/// Names a side's step and sums up the diff. It paints its words itself: labels would have the
/// window laid out anew at every step.
class PaneHeader : public QWidget {
public:
  static constexpr int fixedHeight = 32;

  explicit PaneHeader(Theme& theme, QWidget* parent = nullptr);

  void display(const Comparison* comparison, Side side);
  void addButton(QWidget* button);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  struct Phrase {
    QString text;
    Theme::Color color;
  };

  Theme& theme_;
  QHBoxLayout* buttons_;
  Phrase role_;
  QString title_;
  std::vector<Phrase> summary_;
};

class NoticePage : public QFrame {
public:
  explicit NoticePage(Theme& theme, QWidget* parent = nullptr);

  void display(const PaneNotice& notice);

private:
  Theme& theme_;
  PaneNotice notice_;
  QLabel* icon_;
  QLabel* title_;
  QLabel* text_;
  QPlainTextEdit* output_;
};

/// A header, and below it the code or a notice.
class SidePane : public QWidget {
public:
  SidePane(Side side, const RowLayout& layout, Theme& theme, QWidget* parent = nullptr);

  [[nodiscard]] PaneHeader& header() const { return *header_; }
  [[nodiscard]] DiffEditor& editor() const { return *editor_; }
  void display(const Comparison* comparison, const std::optional<PaneNotice>& notice);

private:
  Side side_;
  PaneHeader* header_;
  DiffEditor* editor_;
  NoticePage* notice_;
  QStackedLayout* pages_;
};

} // namespace irstep::ui
