#include "ui/features/gpus/gpu_grid.h"

#include "ui/session/decisions/step_decisions.h"
#include "ui/session/view/comparison.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace irstep::ui {
namespace {

using Color = Theme::Color;
using Row = GpuTable::Row;

constexpr int labelWidth = 96;
constexpr int narrowestColumn = 118;
constexpr std::size_t mostEntries = 3;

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
      return column.isOwn ? tr("%1 (this run)").arg(column.cpu) : column.cpu;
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
  Delegate(const Model& model, const Theme& theme, QObject* parent)
      : QStyledItemDelegate(parent), model_(model), theme_(theme) {}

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
    paintWords(*painter, option, index);
    painter->restore();
  }

private:
  /// One line for each entry, or for the cell. The tooltip has what does not fit.
  void paintWords(QPainter& painter, const QStyleOptionViewItem& option,
                  const QModelIndex& index) const {
    const Row& row = model_.rowAt(index);
    const GpuTable::Cell* cell = model_.cellAt(index);
    QFont code = theme_.codeFont();
    code.setPointSize(code.pointSize() - 1);
    QRect room = option.rect.adjusted(6, 1, -2, 0);
    room.setHeight(option.fontMetrics.height());
    const auto write = [&](const QString& text, const QFont& font, Color color, int indent = 0) {
      painter.setFont(font);
      painter.setPen(theme_.color(color));
      const QString shown =
          painter.fontMetrics().elidedText(text, Qt::ElideRight, room.width() - indent);
      painter.drawText(room.adjusted(indent, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                       shown);
      return indent + painter.fontMetrics().horizontalAdvance(shown);
    };
    if (row.kind == Row::Kind::Instruction) {
      write(row.title, code, Color::Text);
    } else if (!cell) {
      write(index.data().toString(), option.font, row.differs ? Color::Changed : Color::Muted);
    } else if (row.kind == Row::Kind::Result) {
      const bool fits = QFontMetrics(code).horizontalAdvance(cell->text) <= room.width();
      write(fits ? cell->text : cell->brief, code, Color::Text);
    } else if (cell->entries.empty()) {
      write(cell->text, option.font, Color::Muted);
    } else {
      for (const GpuTable::Entry& entry :
           std::span(cell->entries).last(std::min(cell->entries.size(), mostEntries))) {
        const OutcomeLook look = lookOf(entry.outcome);
        theme_.icon(look.icon, look.color)
            .paint(&painter, QRect(room.topLeft(), QSize(13, room.height())));
        if (const int used = write(entry.rule.section('.', 1), option.font, Color::Text, 17) + 8;
            room.width() - used > 100)
          write(entry.reason, option.font, Color::Muted, used);
        room.translate(0, room.height());
      }
    }
  }

  const Model& model_;
  const Theme& theme_;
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
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 3);
  horizontalHeader()->setFixedHeight(fontMetrics().height() + 5);
  horizontalHeader()->setStyleSheet("QHeaderView::section { padding: 0 4px; }");
  horizontalHeader()->setSectionResizeMode(QHeaderView::Fixed);
  horizontalHeader()->setSectionsClickable(false);
  horizontalHeader()->setHighlightSections(false);
  horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  connect(this, &QTableView::clicked, this, &GpuGrid::open);
}

void GpuGrid::setTable(GpuTable table, bool onlyDifferences) {
  if (onlyDifferences)
    std::erase_if(table.rows, [](const Row& row) { return !row.differs; });
  clearSpans();
  model_->setTable(std::move(table));
  const int columns = model_->columnCount({});
  for (int index = 0; columns > 1 && index < model_->rowCount({}); ++index) {
    const Row& row = model_->table().rows[index];
    if (row.kind == Row::Kind::Instruction)
      setSpan(index, 0, 1, columns);
    std::size_t lines = 1;
    for (const GpuTable::Cell& cell : row.cells)
      lines =
          std::clamp(row.kind == Row::Kind::Subject ? cell.entries.size() : 1, lines, mostEntries);
    setRowHeight(index, int(lines) * fontMetrics().height() + 3);
  }
  fit();
}

void GpuGrid::fit() {
  const int cpus = model_->columnCount({}) - 1;
  setColumnWidth(0, labelWidth);
  for (int column = 1; column <= cpus; ++column)
    setColumnWidth(column, std::max(narrowestColumn, (viewport()->width() - labelWidth) / cpus));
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
