#include "ui/features/gpus/gpu_grid.h"

#include "ui/session/decisions/step_decisions.h"
#include "ui/session/view/comparison.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QStyledItemDelegate>

namespace irstep::ui {
namespace {

using Color = Theme::Color;
using Row = GpuTable::Row;

constexpr int labelWidth = 104;
constexpr int narrowestColumn = 220;
constexpr int emptyColumn = 140;
/// Measuring wrapped text is slow, so later rows all get one height.
constexpr int rowsMeasured = 300;
constexpr std::size_t mostEntries = 4;

} // namespace

class GpuGrid::Model : public QAbstractTableModel {
public:
  using QAbstractTableModel::QAbstractTableModel;

  [[nodiscard]] const GpuTable& table() const { return table_; }
  [[nodiscard]] const Row& rowAt(const QModelIndex& index) const {
    return table_.rows[index.row()];
  }
  /// Null for a row's title.
  [[nodiscard]] const GpuTable::Cell* cellAt(const QModelIndex& index) const {
    const Row& row = rowAt(index);
    return index.column() == 0 || row.cells.empty() ? nullptr : &row.cells[index.column() - 1];
  }

  void setTable(GpuTable table) {
    beginResetModel();
    table_ = std::move(table);
    endResetModel();
  }

  [[nodiscard]] int rowCount(const QModelIndex& /*parent*/) const override {
    return int(table_.rows.size());
  }
  [[nodiscard]] int columnCount(const QModelIndex& /*parent*/) const override {
    return int(table_.columns.size()) + 1;
  }

  [[nodiscard]] QVariant headerData(int section, Qt::Orientation way, int role) const override {
    if (way != Qt::Horizontal || section < 1 || section > int(table_.columns.size()))
      return {};
    const GpuTable::Column& column = table_.columns[section - 1];
    if (role == Qt::ToolTipRole && !column.note.isEmpty())
      return plainTooltip(column.note);
    if (role != Qt::DisplayRole)
      return {};
    if (column.note.isEmpty())
      return column.cpu;
    return column.cpu + (column.hasStep ? tr(" (ours ≠ LLVM’s)") : tr(" (no result)"));
  }

  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole)
      return {};
    const Row& row = rowAt(index);
    const GpuTable::Cell* cell = cellAt(index);
    QStringList lines{cell ? cell->text : (row.differs ? "≠ " : "") + row.title};
    if (cell && row.kind == Row::Kind::Subject)
      for (const GpuTable::Entry& entry : cell->entries)
        lines << tr("%1 (%2): %3").arg(lookOf(entry.outcome).word, entry.rule, entry.reason);
    const QString text = lines.join('\n').trimmed();
    return role == Qt::DisplayRole || text.isEmpty() ? text : plainTooltip(text);
  }

private:
  GpuTable table_;
};

class GpuGrid::Delegate : public QStyledItemDelegate {
public:
  Delegate(const Model& model, const Theme& theme, QTableView* view)
      : QStyledItemDelegate(view), model_(model), theme_(theme), view_(*view) {}

  [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option,
                               const QModelIndex& index) const override {
    const QRect room(0, 0, view_.columnWidth(index.column()) - 1, 0);
    return {0, layOut(nullptr, room, option.font, index)};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const Row& row = model_.rowAt(index);
    const bool isHead = row.kind == Row::Kind::Instruction;
    painter->save();
    painter->setClipRect(option.rect);
    if (isHead || row.differs)
      painter->fillRect(option.rect, theme_.color(isHead ? Color::Window : Color::ChangedSurface));
    if ((option.state & QStyle::State_MouseOver) && model_.cellAt(index))
      painter->fillRect(option.rect, theme_.color(Color::Hover));
    if (option.state & QStyle::State_Selected)
      painter->fillRect(option.rect, theme_.color(Color::Selection));
    layOut(painter, option.rect, option.font, index);
    painter->restore();
  }

private:
  /// Gives the height, and paints if there is a painter.
  int layOut(QPainter* painter, const QRect& rect, const QFont& plain,
             const QModelIndex& index) const {
    const Row& row = model_.rowAt(index);
    const GpuTable::Cell* cell = model_.cellAt(index);
    QFont code = theme_.codeFont();
    code.setPointSize(code.pointSize() - 1);
    int top = rect.top() + 4;
    const auto write = [&](const QString& text, const QFont& font, Color color, int indent,
                           int flags = Qt::TextWordWrap) {
      const QRect room(rect.left() + indent, top, rect.width() - indent - 6, 2000);
      top += QFontMetrics(font).boundingRect(room, flags, text).height() + 4;
      if (!painter)
        return;
      painter->setFont(font);
      painter->setPen(theme_.color(color));
      painter->drawText(room, flags, text);
    };
    if (row.kind == Row::Kind::Instruction) {
      code.setBold(true);
      write(row.title, code, Color::Text, 8, Qt::TextSingleLine);
    } else if (!cell) {
      write(index.data().toString(), plain, row.differs ? Color::Changed : Color::Muted, 8);
    } else if (row.kind == Row::Kind::Result) {
      // A word joiner keeps `%stack.0` on one line.
      static const QRegularExpression numbered(R"(\.(?=\d))");
      write(QString(cell->text).replace(numbered, ".\u2060"), code, Color::Text, 8);
    } else if (cell->entries.empty()) {
      write(cell->text, plain, Color::Muted, 8);
    } else {
      const std::size_t count = std::min(cell->entries.size(), mostEntries);
      for (const GpuTable::Entry& entry : std::span(cell->entries).first(count)) {
        const OutcomeLook look = lookOf(entry.outcome);
        if (painter)
          theme_.icon(look.icon, look.color)
              .paint(painter, QRect(rect.left() + 8, top + 1, 14, 14));
        write(entry.reason, plain, Color::Text, 28);
      }
      if (count < cell->entries.size())
        write(tr("And %1 more.").arg(cell->entries.size() - count), plain, Color::Muted, 28);
    }
    return top - rect.top();
  }

  const Model& model_;
  const Theme& theme_;
  const QTableView& view_;
};

GpuGrid::GpuGrid(Theme& theme, QWidget* parent) : QTableView(parent), model_(new Model(this)) {
  setObjectName("gpuGrid");
  setAccessibleName(tr("Decisions on each CPU"));
  setModel(model_);
  setItemDelegate(new Delegate(*model_, theme, this));
  setSelectionMode(SingleSelection);
  setTabKeyNavigation(false);
  setMouseTracking(true);
  setVerticalScrollMode(ScrollPerPixel);
  setHorizontalScrollMode(ScrollPerPixel);
  verticalHeader()->hide();
  verticalHeader()->setMinimumSectionSize(16);
  verticalHeader()->setDefaultSectionSize(3 * fontMetrics().height() + 8);
  horizontalHeader()->setSectionResizeMode(QHeaderView::Fixed);
  horizontalHeader()->setSectionsClickable(false);
  horizontalHeader()->setHighlightSections(false);
  horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  connect(this, &QTableView::clicked, this, &GpuGrid::open);
}

void GpuGrid::setTable(GpuTable table, bool onlyDifferences) {
  if (onlyDifferences)
    std::erase_if(table.rows, [](const Row& row) { return !row.differs; });
  setHorizontalScrollBarPolicy(table.rows.empty() ? Qt::ScrollBarAlwaysOff : Qt::ScrollBarAsNeeded);
  horizontalHeader()->setHidden(table.rows.empty());
  clearSpans();
  model_->setTable(std::move(table));
  const int columns = model_->columnCount({});
  for (int row = 0; columns > 1 && row < model_->rowCount({}); ++row)
    if (model_->table().rows[row].kind == Row::Kind::Instruction) {
      setSpan(row, 0, 1, columns);
      setRowHeight(row, fontMetrics().height() + 8);
    }
  fit();
}

void GpuGrid::fit() {
  const int cpus = model_->columnCount({}) - 1;
  setColumnWidth(0, labelWidth);
  // Leaves room for the scroll bar, whose coming and going would otherwise change the heights.
  const auto& columns = model_->table().columns;
  const int empty = int(std::ranges::count(columns, false, &GpuTable::Column::hasStep));
  const int room = width() - labelWidth - 14 - empty * emptyColumn;
  for (int column = 1; column <= cpus; ++column)
    setColumnWidth(column, columns[column - 1].hasStep
                               ? std::max(narrowestColumn, room / (cpus - empty))
                               : emptyColumn);
  QStyleOptionViewItem option;
  option.font = font();
  for (int row = 0; row < std::min(rowsMeasured, model_->rowCount({})); ++row) {
    int height = 0;
    for (int column = 0; column <= cpus; ++column)
      height =
          std::max(height, itemDelegate()->sizeHint(option, model_->index(row, column)).height());
    setRowHeight(row, height + 1);
  }
}

void GpuGrid::resizeEvent(QResizeEvent* event) {
  QTableView::resizeEvent(event);
  if (event->size().width() != event->oldSize().width())
    fit();
}

void GpuGrid::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
    open(currentIndex());
  else
    QTableView::keyPressEvent(event);
}

void GpuGrid::open(const QModelIndex& index) {
  const GpuTable::Cell* cell = index.isValid() ? model_->cellAt(index) : nullptr;
  if (cell)
    emit opened(QString(model_->table().columns[index.column() - 1].cpu),
                cell->entries.empty() ? std::nullopt
                                      : std::optional(cell->entries.back().decision));
}

} // namespace irstep::ui
