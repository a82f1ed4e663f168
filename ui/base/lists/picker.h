#pragma once

#include "ui/base/lists/filtered_list.h"

namespace irstep::ui {

struct Choice {
  QString value;
  /// Its title and detail are searched, and its tool tip is shown below the list.
  ListRow row;
};

/// Choices in the order of how well their titles fit the filter, and otherwise as given.
class ChoiceModel : public RowModel {
public:
  using RowModel::RowModel;

  void setChoices(std::vector<Choice> choices);
  [[nodiscard]] const Choice& choice(std::uint32_t id) const { return choices_[id]; }
  [[nodiscard]] ListRow rowFor(std::uint32_t id) const override { return choices_[id].row; }

private:
  void refilter() override;

  std::vector<Choice> choices_;
};

/// A searchable list that pops up, and deletes itself when it closes. Enter takes the typed text
/// itself if that has parameters or fits no choice.
class Picker : public QFrame {
  Q_OBJECT

public:
  Picker(const QString& heading, Theme& theme, QWidget& anchor);

  void offer(std::vector<Choice> choices, const QString& current = {});
  /// Enter then never takes the typed text itself.
  void takeOnlyChoices() { takesText_ = false; }
  /// In place of choices that could not be had.
  void explain(const QString& message);
  [[nodiscard]] FilteredList& list() const { return *list_; }

signals:
  void picked(const QString& value);

private:
  void pick(const QString& value);
  void accept();
  void selectFirst();
  void describe();

  ChoiceModel* model_;
  FilteredList* list_;
  QLabel* description_;
  bool takesText_ = true;
};

} // namespace irstep::ui
