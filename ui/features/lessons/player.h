#pragma once

#include "ui/features/lessons/director.h"

namespace irstep::ui {

/// The lesson that is being taken: its page, and what the reader has answered and done.
class Player : public QObject {
  Q_OBJECT

public:
  struct Progress {
    bool isRevealed = false;
    /// None if the answer was revealed without one.
    std::optional<std::size_t> choice;
    /// How many of the hint and the solution the reader has asked for.
    int help = 0;
    /// Why the reader's last run did not do the task.
    QString shortfall;
  };

  explicit Player(Context& context);

  /// Takes the place of the document, so the caller sees to its unsaved edits. What was open stays
  /// if the file is no lesson, and the session's notice says why.
  void open(const QString& path);
  /// The input and the run stay.
  void close();

  /// Null while none is open. The rest is only for one that is.
  [[nodiscard]] const Lesson* lesson() const { return lesson_ ? &*lesson_ : nullptr; }
  [[nodiscard]] const QString& path() const { return path_; }
  [[nodiscard]] std::size_t pageNumber() const { return page_; }
  [[nodiscard]] const Page& page() const { return lesson_->pages[page_]; }
  [[nodiscard]] const Progress& progress() const { return progress_[page_]; }
  [[nodiscard]] bool awaitsAnswer() const { return page().prediction && !progress().isRevealed; }
  [[nodiscard]] bool isLastPage() const { return page_ + 1 == lesson_->pages.size(); }
  [[nodiscard]] Director& director() { return director_; }

  void goTo(std::size_t page);
  /// Reveals the answer if one is awaited, and on the last page ends the lesson.
  void next();
  void back();
  void answer(std::optional<std::size_t> choice);
  void askForHelp();
  /// Takes the window back to where the page has it.
  void showAgain();

signals:
  void opened(const QString& path);
  void pageChanged();
  void progressChanged();
  /// The reader went on from the last page.
  void finished();
  void closed();

private:
  void judgeRun();

  Session& session_;
  QSettings& settings_;
  Director director_;
  std::optional<Lesson> lesson_;
  QString path_;
  std::size_t page_ = 0;
  std::vector<Progress> progress_;
  bool opening_ = false;
};

} // namespace irstep::ui
