#include "ui/base/lists/picker.h"

#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QVBoxLayout>

namespace irstep::ui {

void ChoiceModel::setChoices(std::vector<Choice> choices) {
  setIds({});
  choices_ = std::move(choices);
  refilter();
}

void ChoiceModel::refilter() {
  const QString word = filterWords().value(0).section('<', 0, 0);
  const bool hasParameters = filterWords().value(0).contains('<');
  std::vector<std::uint32_t> ids;
  for (std::uint32_t id = 0; id < choices_.size(); ++id) {
    const ListRow& row = choices_[id].row;
    if (hasParameters ? row.title == word : matches(row.title + ' ' + row.detail))
      ids.push_back(id);
  }
  std::ranges::sort(ids, std::greater(), [&](std::uint32_t id) {
    const ListRow& row = choices_[id].row;
    return std::tuple(row.title == word, !row.dimmed,
                      row.title.startsWith(word, Qt::CaseInsensitive),
                      row.title.contains(word, Qt::CaseInsensitive), -std::int64_t(id));
  });
  setIds(ids);
}

Picker::Picker(const QString& heading, Theme& theme, QWidget& anchor)
    : QFrame(&anchor, Qt::Popup), model_(new ChoiceModel),
      list_(new FilteredList(heading, model_, theme)),
      description_(new QLabel(tr("Asking LLVM…"))) {
  setAttribute(Qt::WA_DeleteOnClose);
  setProperty("role", "popup");
  description_->setProperty("role", "muted");
  description_->setTextFormat(Qt::PlainText);
  description_->setWordWrap(true);
  description_->setAlignment(Qt::AlignTop);
  description_->setContentsMargins(12, 8, 12, 4);
  description_->setFixedHeight(4 * fontMetrics().lineSpacing() + 18);
  list_->field().setPlaceholderText(tr("Search"));
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(list_, 1);
  layout->addWidget(description_);

  connect(list_, &FilteredList::filtered, this, &Picker::selectFirst);
  connect(list_, &FilteredList::chosen, this, &Picker::describe);
  connect(list_, &FilteredList::accepted, this, &Picker::accept);
  connect(&list_->view(), &QListView::clicked, this, [this](const QModelIndex& index) {
    pick(model_->choice(model_->ids()[index.row()]).value);
  });

  resize(520, 440);
  const QPoint corner = anchor.mapTo(anchor.window(), anchor.rect().bottomLeft());
  const int left = std::max(0, std::min(corner.x(), anchor.window()->width() - width() - 8));
  move(anchor.window()->mapToGlobal(QPoint(left, corner.y() + 4)));
  show();
  list_->focusFilter();
}

void Picker::offer(std::vector<Choice> choices, const QString& current) {
  const auto found = std::ranges::find(choices, current, &Choice::value);
  const std::uint32_t id = found == choices.end() ? 0 : found - choices.begin();
  list_->change([&] { model_->setChoices(std::move(choices)); }, id);
  if (!list_->field().text().isEmpty() || current.isEmpty())
    return selectFirst();
  list_->reveal();
  describe();
}

void Picker::explain(const QString& message) {
  description_->setText(message);
}

void Picker::selectFirst() {
  list_->change({}, model_->ids().empty() ? std::nullopt : std::optional(model_->ids().front()));
  list_->reveal();
  describe();
}

void Picker::describe() {
  const std::optional<std::uint32_t> id = list_->current();
  if (id)
    explain(model_->choice(*id).row.toolTip);
  else
    explain(takesText_ ? tr("Enter tries the text as typed.") : QString());
}

void Picker::accept() {
  const QString typed = takesText_ ? list_->field().text().trimmed() : QString();
  if (const std::optional<std::uint32_t> id = list_->current(); id && !typed.contains('<'))
    pick(model_->choice(*id).value);
  else if (!typed.isEmpty())
    pick(typed);
  else
    list_->focusFilter();
}

void Picker::pick(const QString& value) {
  close();
  emit picked(value);
}

} // namespace irstep::ui
