#include "ui/features/banks/value_list.h"

#include "ui/base/theme/bank_look.h"
#include "ui/base/widgets.h"

#include <QApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QScopedValueRollback>
#include <QTreeView>

namespace irstep::ui {
namespace {

enum Column { Name, Type, Verdict, BankName, Line, ColumnCount };

std::optional<Bank> bankOf(const ValueFacts& value) {
  return bankNamed(value.bank.toStdString());
}

QString textOf(const ValueFacts& value, int column) {
  switch (column) {
  case Name:
    return value.name;
  case Type:
    return value.type;
  case Verdict:
    return value.uniformity ? nameOf(*value.uniformity) : QString();
  case BankName:
    if (const auto bank = bankOf(value); bank && lookOf(*bank).name != value.bank)
      return lookOf(*bank).name + ": " + value.bank;
    return value.bank;
  default:
    return value.line ? QString::number(*value.line + 1) : QString();
  }
}

/// A word that is a value's whole name finds that value alone: `%1` is not `%10`.
bool fits(const ValueFacts& value, const QString& word, const ValueTable& table) {
  if (table.find(word))
    return value.name == word;
  return std::ranges::any_of(std::array{Name, Type, Verdict, BankName}, [&](Column column) {
    return textOf(value, column).contains(word, Qt::CaseInsensitive);
  });
}

} // namespace

class ValueList::Model : public QAbstractTableModel {
public:
  Model(Theme& theme, QObject* parent) : QAbstractTableModel(parent), theme_(theme) {}

  [[nodiscard]] const std::shared_ptr<const ValueTable>& table() const { return table_; }
  [[nodiscard]] const std::vector<const ValueFacts*>& rows() const { return rows_; }

  void setTable(std::shared_ptr<const ValueTable> table, bool isMir) {
    setRows({});
    table_ = std::move(table);
    isMir_ = isMir;
  }

  void setRows(std::vector<const ValueFacts*> rows) {
    beginResetModel();
    rows_ = std::move(rows);
    endResetModel();
  }

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : int(rows_.size());
  }
  [[nodiscard]] int columnCount(const QModelIndex& /*parent*/) const override {
    return ColumnCount;
  }

  [[nodiscard]] QVariant headerData(int section, Qt::Orientation /*way*/, int role) const override {
    const QStringList titles{isMir_ ? tr("Register") : tr("Value"), tr("Type"), tr("Uniformity"),
                             tr("Bank"), tr("Line")};
    return role == Qt::DisplayRole ? titles.value(section) : QVariant();
  }

  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
    const ValueFacts& value = *rows_[index.row()];
    const int column = index.column();
    if (role == Qt::DisplayRole)
      return textOf(value, column);
    if (role != Qt::FontRole && role != Qt::ForegroundRole)
      return {};
    const auto bank = column == Name || column == BankName ? bankOf(value) : std::nullopt;
    if (role == Qt::ForegroundRole) {
      const bool quiet =
          column == Line || (column == Verdict && value.uniformity == Uniformity::Uniform);
      const Theme::Color plain = quiet ? Theme::Color::Muted : Theme::Color::Text;
      return theme_.color(bank ? lookOf(*bank).color : plain);
    }
    QFont font = theme_.codeFont();
    font.setPointSize(font.pointSize() - 1);
    if (bank)
      return lookOf(*bank).appliedTo(font);
    return column == Verdict ? QVariant() : font;
  }

private:
  Theme& theme_;
  std::shared_ptr<const ValueTable> table_;
  std::vector<const ValueFacts*> rows_;
  bool isMir_ = false;
};

ValueList::ValueList(Theme& theme, QWidget* parent)
    : QFrame(parent), model_(new Model(theme, this)),
      onlyDivergent_(
          withName("onlyDivergent", makeTool(
                                        theme.icon("funnel"), tr("Show only what is divergent"),
                                        [this] { refilter(); }, tr("Divergent")))),
      text_(withName("valueFilter", makeFilter(theme.icon("search"),
                                               tr("Filter by name, type, uniformity or bank")))),
      view_(new QTreeView) {
  setProperty("role", "page");
  onlyDivergent_->setCheckable(true);
  text_->installEventFilter(this);
  view_->setObjectName("valueTable");
  view_->setAccessibleName(tr("Registers and values"));
  view_->setModel(model_);
  view_->setRootIsDecorated(false);
  view_->setUniformRowHeights(true);
  view_->header()->setSectionsMovable(false);
  view_->header()->setStretchLastSection(false);
  view_->header()->setSectionResizeMode(QHeaderView::Stretch);
  view_->header()->setSectionResizeMode(Line, QHeaderView::Fixed);
  view_->header()->setSectionResizeMode(Verdict, QHeaderView::Fixed);
  view_->header()->setSectionResizeMode(BankName, QHeaderView::Interactive);
  view_->setColumnWidth(Line, 48);
  view_->setColumnWidth(BankName, 136);
  setFocusProxy(text_);
  layOutColumn(*this, {makeRow("page", {text_, onlyDivergent_}, text_), view_}, view_);

  connect(text_, &QLineEdit::textChanged, this, &ValueList::refilter);
  const auto choose = [this](const QModelIndex& index) {
    if (steering_ || !index.isValid())
      return;
    current_ = model_->rows()[index.row()]->name;
    emit chosen(QString(current_));
  };
  connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [choose](const QItemSelection& selected) { choose(selected.indexes().value(0)); });
  connect(view_, &QTreeView::clicked, this, choose);
}

void ValueList::setTable(std::shared_ptr<const ValueTable> table, bool isMir) {
  if (table == model_->table())
    return;
  const auto divergent =
      std::ranges::count(table->values, Uniformity::Divergent, &ValueFacts::uniformity);
  const bool known = !table->values.empty() && table->values.front().uniformity.has_value();
  onlyDivergent_->setText(known ? tr(" %1 divergent").arg(divergent) : tr(" Divergent"));
  onlyDivergent_->setEnabled(known);
  const bool anyNotKnown =
      std::ranges::count(table->values, Uniformity::NotKnown, &ValueFacts::uniformity) > 0;
  const QString longest = nameOf(anyNotKnown ? Uniformity::NotKnown : Uniformity::Divergent);
  view_->setColumnWidth(Verdict, view_->fontMetrics().horizontalAdvance(longest) + 22);
  model_->setTable(std::move(table), isMir);
  view_->setColumnHidden(BankName, !isMir);
  refilter();
}

void ValueList::refilter() {
  if (!model_->table())
    return;
  const ValueTable& table = *model_->table();
  const QStringList words = text_->text().split(' ', Qt::SkipEmptyParts);
  // The word alone does not ask for what is not known to be uniform.
  const bool onlyUniform =
      words.contains(nameOf(Uniformity::Uniform), Qt::CaseInsensitive) &&
      !words.join(' ').contains(nameOf(Uniformity::NotKnown), Qt::CaseInsensitive);
  std::vector<const ValueFacts*> rows;
  for (const ValueFacts& value : table.values)
    if ((!onlyDivergent_->isChecked() ||
         value.uniformity.value_or(Uniformity::Divergent) == Uniformity::Divergent) &&
        (!onlyUniform || value.uniformity == Uniformity::Uniform) &&
        std::ranges::all_of(words, [&](const QString& word) { return fits(value, word, table); }))
      rows.push_back(&value);
  model_->setRows(std::move(rows));
  setCurrent(current_);
}

void ValueList::setCurrent(const QString& name) {
  const QScopedValueRollback guard(steering_, true);
  current_ = name;
  const auto& rows = model_->rows();
  const auto found = std::ranges::find(rows, name, &ValueFacts::name);
  view_->selectionModel()->setCurrentIndex(
      found == rows.end() ? QModelIndex() : model_->index(int(found - rows.begin()), 0),
      QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

bool ValueList::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::KeyPress)
    return false;
  const int key = static_cast<QKeyEvent*>(event)->key();
  if (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown)
    QApplication::sendEvent(view_, event);
  else if (key == Qt::Key_Escape)
    text_->clear();
  else
    return false;
  return true;
}

} // namespace irstep::ui
