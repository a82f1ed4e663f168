#pragma once

#include "ui/features/context.h"

namespace irstep::ui {

/// The one place that names them.
void addFeatures(Context& context);

/// Puts the features together, and keeps their layout.
class MainWindow : public QMainWindow {
  Q_OBJECT

public:
  /// `recorder` is the path of irstep-cli.
  MainWindow(const QString& recorder, Theme& theme, QSettings& settings);
  ~MainWindow() override;

  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] Session& session() { return context_.session; }
  /// Nothing runs, and all that is shown has caught up with the selection.
  [[nodiscard]] bool isSettled() const;

protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

private:
  void addViewCommands();
  void showDocument();

  Context context_;
};

} // namespace irstep::ui
