#pragma once

#include "ui/base/theme/theme.h"
#include "ui/session/run/uniformity.h"

#include <QFrame>

class QLineEdit;
class QToolButton;
class QTreeView;

namespace irstep::ui {

/// A table of values under a filter. Each is known by its name.
class ValueList : public QFrame {
  Q_OBJECT

public:
  explicit ValueList(Theme& theme, QWidget* parent = nullptr);

  /// The filter stays.
  void setTable(std::shared_ptr<const ValueTable> table, bool isMir);
  /// It does not count as the user's choice.
  void setCurrent(const QString& name);

signals:
  void chosen(const QString& name);

protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

private:
  class Model;

  void refilter();

  Model* model_;
  QToolButton* onlyDivergent_;
  QLineEdit* text_;
  QTreeView* view_;
  QString current_;
  bool steering_ = false;
};

} // namespace irstep::ui
