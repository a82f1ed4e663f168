#pragma once

#include "ui/base/theme/theme.h"
#include "ui/features/gpus/gpu_table.h"

#include <QTableView>

namespace irstep::ui {

/// Draws a `GpuTable`: a first column that names each row, and one for each CPU.
class GpuGrid : public QTableView {
  Q_OBJECT

public:
  explicit GpuGrid(Theme& theme, QWidget* parent = nullptr);

  void setTable(GpuTable table, bool onlyDifferences);

signals:
  /// By a click or Enter.
  void opened(const QString& cpu, std::optional<std::uint32_t> decision);

protected:
  void keyPressEvent(QKeyEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

private:
  class Model;
  class Delegate;

  void open(const QModelIndex& index);
  void fit();

  Model* model_;
};

} // namespace irstep::ui
