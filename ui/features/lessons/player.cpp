#include "ui/features/lessons/player.h"

#include "ui/session/lessons/cues.h"
#include "ui/session/lessons/library.h"
#include "ui/session/session.h"

#include <QFileInfo>
#include <QScopedValueRollback>

namespace irstep::ui {

Player::Player(Context& context)
    : QObject(&context.bench), session_(context.session), settings_(context.settings),
      director_(context) {
  connect(&session_, &Session::finished, this, &Player::judgeRun);
  // Opening anything else closes the document first.
  connect(&session_, &Session::stateChanged, this, [this] {
    if (!opening_ && !session_.document().isOpen())
      close();
  });
}

void Player::open(const QString& path) {
  std::optional<Lesson> lesson;
  try {
    lesson = readLesson(path);
  } catch (const trace::Error& error) {
    return session_.report({tr("The lesson cannot be opened"), error.what()});
  }
  const QScopedValueRollback guard(opening_, true);
  if (!director_.begin(*lesson))
    return;
  lesson_ = std::move(lesson);
  path_ = QFileInfo(path).absoluteFilePath();
  progress_.assign(lesson_->pages.size(), {});
  page_ = 0;
  emit opened(path_);
  goTo(0);
}

void Player::close() {
  if (!lesson_)
    return;
  lesson_.reset();
  director_.end();
  emit closed();
}

void Player::goTo(std::size_t page) {
  if (!lesson_ || page >= lesson_->pages.size())
    return;
  page_ = page;
  // The run that did the task is gone, so the page starts over.
  if (this->page().task)
    progress_[page_] = {};
  emit pageChanged();
  showAgain();
}

void Player::showAgain() {
  if (lesson_)
    director_.follow(progress().isRevealed && page().reveal.cue ? *page().reveal.cue
                                                                : *page().opening.cue);
}

void Player::next() {
  if (!lesson_)
    return;
  if (awaitsAnswer())
    return answer({});
  if (!isLastPage())
    return goTo(page_ + 1);
  if (!page().task || progress().isRevealed)
    markFinished(settings_, path_);
  close();
  emit finished();
}

void Player::back() {
  if (page_ > 0)
    goTo(page_ - 1);
}

void Player::answer(std::optional<std::size_t> choice) {
  if (!lesson_ || !page().prediction || choice >= page().prediction->choices.size())
    return;
  progress_[page_].choice = choice;
  const bool wasRevealed = std::exchange(progress_[page_].isRevealed, true);
  emit progressChanged();
  if (!wasRevealed)
    showAgain();
}

void Player::askForHelp() {
  if (!lesson_ || !page().task)
    return;
  progress_[page_].help += page().task->hint.trimmed().isEmpty() ? 2 : 1;
  emit progressChanged();
}

void Player::judgeRun() {
  if (!lesson_ || !page().task || progress().isRevealed || director_.isBusy())
    return;
  Progress& progress = progress_[page_];
  progress.shortfall = session_.shownSource().bytes != lesson_->input.bytes &&
                               !page().opening.cue->views.contains("input")
                           ? tr("The task is for the lesson’s own input, and you have edited it.")
                           : shortfall(session_.selection().trace(), *page().task);
  progress.isRevealed = progress.shortfall.isEmpty();
  emit progressChanged();
  if (progress.isRevealed && page().reveal.cue)
    showAgain();
}

} // namespace irstep::ui
