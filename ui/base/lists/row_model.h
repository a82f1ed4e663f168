#pragma once

#include "ui/base/theme/theme.h"

#include <QAbstractListModel>

namespace irstep::ui {

struct Badge {
  QString text;
  Theme::Color color = Theme::Color::Muted;
  /// A word in a frame, as against a bare count.
  bool framed = false;
};

/// What a row shows, from left to right. All of it is plain text.
struct ListRow {
  QString number;
  QString title;
  QString detail;
  std::vector<Badge> badges;
  bool dimmed = false;
  bool struckOut = false;
  QString toolTip;
};

/// The rows that a filter lets through, each known by a number such as that of its step.
class RowModel : public QAbstractListModel {
public:
  using QAbstractListModel::QAbstractListModel;

  [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

  [[nodiscard]] virtual ListRow rowFor(std::uint32_t id) const = 0;
  /// Rows have room for a number as wide as this.
  [[nodiscard]] virtual QString widestNumber() const { return {}; }
  [[nodiscard]] const std::vector<std::uint32_t>& ids() const { return ids_; }
  /// Invalid if the row is not shown.
  [[nodiscard]] QModelIndex indexOf(std::uint32_t id) const;

  /// A row must hold every word of the filter, in any case.
  void setFilter(const QString& filter);

protected:
  virtual void refilter() = 0;
  [[nodiscard]] const QStringList& filterWords() const { return filterWords_; }
  [[nodiscard]] bool matches(const QString& text) const;
  /// Tells views only of the rows that come and go, so that they keep their place.
  void setIds(const std::vector<std::uint32_t>& ids);
  void repaint();

private:
  std::vector<std::uint32_t> ids_;
  QStringList filterWords_;
};

} // namespace irstep::ui
