#pragma once

#include "ui/base/theme/theme.h"

#include <QFrame>

class QLabel;
class QLineEdit;
class QToolButton;

namespace irstep::ui {

class CodeEditor;

struct FindRequest {
  enum class Direction { Here, Next, Previous };

  /// Empty when the bar closes.
  QString text;
  bool matchCase = false;
  /// `Here` while the user types: the current match stays if it still fits.
  Direction direction = Direction::Here;

  /// The index of the match to go to from `here`, around the ends. There is one at least.
  template <class Position>
  [[nodiscard]] std::size_t choose(const std::vector<Position>& matches, const Position& here,
                                   bool hereIsSelected) const {
    const auto found = direction == Direction::Next && hereIsSelected
                           ? std::ranges::upper_bound(matches, here)
                           : std::ranges::lower_bound(matches, here);
    const std::size_t back = direction == Direction::Previous ? matches.size() - 1 : 0;
    return (found - matches.begin() + back) % matches.size();
  }
};

struct FindResult {
  /// From 1.
  int current = 0;
  int count = 0;
};

/// A bar that finds text as it is typed. It is hidden until `open`; Escape closes it.
class FindBar : public QFrame {
  Q_OBJECT

public:
  using Finder = std::function<FindResult(const FindRequest&)>;

  FindBar(CodeEditor& editor, Theme& theme, QWidget* parent = nullptr);
  FindBar(Finder finder, Theme& theme, QWidget* parent = nullptr);

  /// Takes the focus. `text` replaces the last search unless it is empty or has several lines.
  void open(const QString& text = {});
  void findNext();
  void findPrevious();
  void dismiss();
  /// Drops the count of matches, for when the text that was searched has gone.
  void forgetResult();

signals:
  void dismissed();

protected:
  /// Install the bar on an editor to have Escape close it from there.
  bool eventFilter(QObject* watched, QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

private:
  void find(FindRequest::Direction direction);

  Finder finder_;
  QLineEdit* field_;
  QToolButton* matchCase_;
  QLabel* result_;
};

} // namespace irstep::ui
