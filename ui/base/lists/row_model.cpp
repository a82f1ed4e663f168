#include "ui/base/lists/row_model.h"

#include <QTextDocument>

namespace irstep::ui {

int RowModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : int(ids_.size());
}

QVariant RowModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
    return {};
  const ListRow row = rowFor(ids_[index.row()]);
  if (role == Qt::DisplayRole)
    return row.title;
  return row.toolTip.isEmpty() ? QVariant()
                               : Qt::convertFromPlainText(row.toolTip, Qt::WhiteSpaceNormal);
}

QModelIndex RowModel::indexOf(std::uint32_t id) const {
  const auto found = std::ranges::find(ids_, id);
  return found == ids_.end() ? QModelIndex() : index(int(found - ids_.begin()));
}

void RowModel::setFilter(const QString& filter) {
  filterWords_ = filter.split(' ', Qt::SkipEmptyParts);
  refilter();
}

bool RowModel::matches(const QString& text) const {
  return std::ranges::all_of(
      filterWords_, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

void RowModel::setIds(const std::vector<std::uint32_t>& ids) {
  const int head = int(std::ranges::mismatch(ids_, ids).in1 - ids_.begin());
  const auto tails =
      std::mismatch(ids_.rbegin(), ids_.rend() - head, ids.rbegin(), ids.rend() - head);
  const int tail = int(tails.first - ids_.rbegin());
  if (const int end = int(ids_.size()) - tail; end > head) {
    beginRemoveRows({}, head, end - 1);
    ids_.erase(ids_.begin() + head, ids_.begin() + end);
    endRemoveRows();
  }
  if (const int end = int(ids.size()) - tail; end > head) {
    beginInsertRows({}, head, end - 1);
    ids_ = ids;
    endInsertRows();
  }
  repaint();
}

void RowModel::repaint() {
  if (!ids_.empty())
    emit dataChanged(index(0), index(rowCount() - 1));
}

} // namespace irstep::ui
