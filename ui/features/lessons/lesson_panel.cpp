#include "ui/features/lessons/lesson_panel.h"

#include "ui/base/widgets.h"
#include "ui/features/lessons/prose.h"
#include "ui/session/view/comparison.h"

#include <QApplication>
#include <QDesktopServices>
#include <QKeyEvent>
#include <QMenu>
#include <QProgressBar>
#include <QScrollArea>
#include <QScrollBar>
#include <QTextDocumentFragment>

namespace irstep::ui {

LessonPanel::LessonPanel(Player& player, Theme& theme, QWidget* parent)
    : QFrame(parent), player_(player), theme_(theme), title_(makeText("heading")),
      contents_(withName("lessonPages", makeTool({}, tr("Go to a page")))),
      lists_(withName("lessonLists", makeTool(theme.icon("layout-sidebar-inset"),
                                              tr("Show the functions and the passes")))),
      progress_(new QProgressBar), scroll_(new QScrollArea),
      problems_(withName("lessonProblems", makeText("error"))),
      back_(
          withName("lessonBack", makeButton(tr("Back"), "Alt+PgUp", [&player] { player.back(); }))),
      next_(withName("lessonNext", makeButton({}, "Alt+PgDown", [&player] { player.next(); }))) {
  setObjectName("lesson");
  setAccessibleName(tr("Lesson"));
  setProperty("role", "page");
  setFocusPolicy(Qt::ClickFocus);
  setMinimumWidth(280);
  progress_->setTextVisible(false);
  scroll_->setWidgetResizable(true);
  scroll_->setFrameShape(QFrame::NoFrame);
  scroll_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scroll_->setFocusPolicy(Qt::NoFocus);
  problems_->setContentsMargins(14, 8, 14, 0);
  lists_->setCheckable(true);
  connect(lists_, &QToolButton::clicked, &player.director(), &Director::setListsShown);
  QWidget* again =
      withName("lessonAgain", makeTool(theme.icon("arrow-counterclockwise"),
                                       tr("Take the window back to where this page has it"),
                                       [&player] { player.showAgain(); }));
  layOutColumn(*this,
               {makeHeader(), progress_, scroll_, problems_,
                makeRow("page", {lists_, again, nullptr, back_, next_})},
               scroll_);
  hide();

  connect(&player, &Player::opened, this, &QWidget::show);
  connect(&player, &Player::closed, this, &QWidget::hide);
  connect(&player, &Player::pageChanged, this, [this] {
    problems_->hide();
    setFocus();
    showPage();
    scroll_->verticalScrollBar()->setValue(0);
  });
  connect(&player, &Player::progressChanged, this, [this] {
    showPage();
    scrollToNews();
  });
  connect(&player.director(), &Director::arrived, this, &LessonPanel::showArrival);
  connect(&theme, &Theme::changed, this, &LessonPanel::showPage);
}

QWidget* LessonPanel::makeHeader() {
  contents_->setPopupMode(QToolButton::InstantPopup);
  auto* menu = new QMenu(this);
  contents_->setMenu(menu);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] {
    menu->clear();
    for (std::size_t index = 0; const Page& page : player_.lesson()->pages) {
      QAction* action = menu->addAction(QString(page.title).replace('&', "&&"), this,
                                        [this, index] { player_.goTo(index); });
      action->setCheckable(true);
      action->setChecked(index++ == player_.pageNumber());
    }
  });
  QWidget* close = makeTool(theme_.icon("x-lg"), tr("Leave the lesson, and keep its code open"),
                            [this] { player_.close(); });
  return makeRow("bar", {title_, contents_, withName("lessonClose", close)}, title_);
}

QFont LessonPanel::textFont() const {
  QFont font = theme_.uiFont();
  font.setPointSizeF(std::max(6.0, 10.5 + zoom_));
  return font;
}

int LessonPanel::readingWidth() const {
  return int(textFont().pointSizeF() * 36);
}

void LessonPanel::setZoom(int points) {
  zoom_ = points;
  showPage();
}

QLabel* LessonPanel::makeProse(const QString& markdown) const {
  QLabel* label = makeText("");
  label->setTextFormat(Qt::RichText);
  label->setFont(textFont());
  label->setText(richTextOf(markdown, textFont(), theme_));
  label->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::LinksAccessibleByMouse);
  if (markdown.trimmed().isEmpty())
    label->hide();
  connect(label, &QLabel::linkActivated, this,
          [](const QString& link) { QDesktopServices::openUrl(link); });
  connect(label, &QLabel::linkHovered, label, [label](const QString& link) {
    label->setToolTip(link.isEmpty() ? link : plainTooltip(link));
  });
  return label;
}

QLabel* LessonPanel::makeHeading(const QString& text, Theme::Color color, qreal scale) const {
  QLabel* label = makeText("", text);
  QFont font = textFont();
  font.setPointSizeF(font.pointSizeF() * scale);
  font.setWeight(QFont::DemiBold);
  label->setFont(font);
  label->setStyleSheet("color: " + theme_.color(color).name());
  return label;
}

void LessonPanel::showPage() {
  if (!player_.lesson())
    return;
  const Page& page = player_.page();
  auto* body = new QFrame;
  body->setProperty("role", "page");
  auto* column = new QVBoxLayout(body);
  column->setContentsMargins(14, 12, 12, 8);
  column->setSpacing(8);
  column->addWidget(makeHeading(page.title, Theme::Color::Text, 1.25));
  column->addWidget(makeProse(page.opening.text));
  news_ = nullptr;
  if (page.prediction)
    addPrediction(*column, *page.prediction);
  if (page.task)
    addTask(*column, *page.task);
  if (player_.progress().isRevealed)
    column->addWidget(makeProse(page.reveal.text));
  column->addStretch(1);

  const int scrolled = scroll_->verticalScrollBar()->value();
  if (scroll_->isAncestorOf(QApplication::focusWidget()))
    setFocus();
  // A button on the old page may be in the middle of its click.
  if (QWidget* old = scroll_->takeWidget())
    old->deleteLater();
  scroll_->setWidget(body);
  scroll_->verticalScrollBar()->setValue(scrolled);
  showControls();
}

void LessonPanel::showControls() {
  const int page = int(player_.pageNumber()) + 1;
  const int pages = int(player_.lesson()->pages.size());
  title_->setText(player_.lesson()->title);
  contents_->setText(tr("%1 of %2").arg(page).arg(pages));
  progress_->setRange(0, pages);
  progress_->setValue(page);
  back_->setEnabled(page > 1);
  const bool skips = player_.page().task && !player_.progress().isRevealed;
  next_->setText(player_.awaitsAnswer() ? tr("Reveal")
                 : skips                ? tr("Skip")
                 : page == pages        ? tr("Finish")
                                        : tr("Next"));
  next_->setProperty("role", player_.awaitsAnswer() || skips ? "" : "primary");
  next_->style()->unpolish(next_);
  next_->style()->polish(next_);
}

void LessonPanel::addPrediction(QVBoxLayout& column, const Prediction& prediction) {
  const Player::Progress& progress = player_.progress();
  column.addWidget(makeHeading(tr("Predict"), Theme::Color::Accent));
  column.addWidget(makeProse(prediction.question));
  for (std::size_t index = 0; index < prediction.choices.size(); ++index) {
    QPushButton* button = makeChoice(index);
    column.addWidget(button);
    if (index == 0 && progress.isRevealed)
      news_ = button;
  }
  if (!progress.isRevealed)
    return;
  const LessonChoice* chosen = progress.choice ? &prediction.choices[*progress.choice] : nullptr;
  if (chosen) {
    column.addWidget(chosen->isRight ? makeHeading(tr("Right"), Theme::Color::Success)
                                     : makeHeading(tr("Not quite"), Theme::Color::Error));
    column.addWidget(makeProse(chosen->feedback));
  }
  if (chosen && chosen->isRight)
    return;
  column.addWidget(makeHeading(tr("The answer"), Theme::Color::Success));
  const auto right = std::ranges::find_if(prediction.choices, &LessonChoice::isRight);
  column.addWidget(makeProse(right->text + "\n\n" + right->feedback));
}

QPushButton* LessonPanel::makeChoice(std::size_t index) {
  const LessonChoice& choice = player_.page().prediction->choices[index];
  const Player::Progress& progress = player_.progress();
  auto* button = new QPushButton;
  button->setObjectName(QString("choice%1").arg(index + 1));
  button->setCursor(Qt::PointingHandCursor);
  button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
  QLabel* mark = makeHeading(QString::number(index + 1), Theme::Color::Muted);
  const int side = QFontMetrics(textFont()).height();
  mark->setFixedWidth(side);
  if (progress.isRevealed && (choice.isRight || progress.choice == index)) {
    const Theme::Color color = choice.isRight ? Theme::Color::Success : Theme::Color::Error;
    mark->setPixmap(theme_.icon(choice.isRight ? "check-circle-fill" : "x-circle", color)
                        .pixmap(QSize(side - 2, side - 2), devicePixelRatio()));
    button->setStyleSheet("QPushButton { border-color: " + theme_.color(color).name() + " }");
  }
  QLabel* text = makeProse(choice.text);
  text->setAttribute(Qt::WA_TransparentForMouseEvents);
  button->setAccessibleName(QTextDocumentFragment::fromHtml(text->text()).toPlainText());
  auto* row = new QHBoxLayout(button);
  row->setContentsMargins(10, 6, 8, 5);
  row->addWidget(mark);
  row->addWidget(text, 1);
  connect(button, &QPushButton::clicked, this, [this, index] { player_.answer(index); });
  return button;
}

void LessonPanel::addTask(QVBoxLayout& column, const Task& task) {
  const Player::Progress& progress = player_.progress();
  column.addWidget(makeHeading(tr("Your turn"), Theme::Color::Accent));
  column.addWidget(makeProse(task.text));
  const auto addNews = [&](const QString& heading, Theme::Color color) {
    news_ = makeHeading(heading, color);
    column.addWidget(news_);
  };
  if (progress.isRevealed)
    return addNews(tr("Done"), Theme::Color::Success);
  const bool hasHint = !task.hint.trimmed().isEmpty();
  const bool hasSolution = !task.solution.trimmed().isEmpty();
  if (hasHint && progress.help > 0) {
    addNews(tr("Hint"), Theme::Color::Muted);
    column.addWidget(makeProse(task.hint));
  }
  if (hasSolution && progress.help > 1) {
    addNews(tr("Solution"), Theme::Color::Muted);
    column.addWidget(makeProse(task.solution));
  }
  if (!progress.shortfall.isEmpty()) {
    addNews(tr("Not yet"), Theme::Color::Warning);
    QLabel* why = makeText("", progress.shortfall);
    why->setFont(textFont());
    column.addWidget(why);
  }
  if (const bool hints = hasHint && progress.help == 0;
      hints || (hasSolution && progress.help < 2)) {
    auto* help = new QPushButton(hints ? tr("Give me a hint") : tr("Show the solution"));
    help->setObjectName("lessonHelp");
    connect(help, &QPushButton::clicked, &player_, &Player::askForHelp);
    column.addWidget(help, 0, Qt::AlignLeft);
  }
}

void LessonPanel::scrollToNews() {
  // The new page has its height only once it has been laid out.
  if (news_)
    QTimer::singleShot(
        30, news_, [this, news = news_] { scroll_->verticalScrollBar()->setValue(news->y() - 8); });
}

void LessonPanel::showArrival() {
  if (!player_.lesson())
    return;
  const Director& director = player_.director();
  problems_->setText(director.problems().mid(0, 4).join('\n').left(600));
  problems_->setVisible(!director.problems().isEmpty());
  lists_->setChecked(director.areListsShown());
  // In a task the keys are for the editor that the page has opened.
  if (!player_.page().task || player_.progress().isRevealed)
    setFocus();
}

void LessonPanel::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  // Page Down and Page Up are what a presenter's remote sends.
  if (key == Qt::Key_Right || key == Qt::Key_PageDown)
    player_.next();
  else if (key == Qt::Key_Left || key == Qt::Key_PageUp)
    player_.back();
  else if (key >= Qt::Key_1 && key <= Qt::Key_9)
    player_.answer(key - Qt::Key_1);
  else if (key == Qt::Key_Down || key == Qt::Key_Up)
    scroll_->verticalScrollBar()->triggerAction(key == Qt::Key_Down
                                                    ? QAbstractSlider::SliderSingleStepAdd
                                                    : QAbstractSlider::SliderSingleStepSub);
  else
    QFrame::keyPressEvent(event);
}

} // namespace irstep::ui
