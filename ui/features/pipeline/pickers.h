#pragma once

#include "ui/base/theme/theme.h"
#include "ui/session/pipeline/catalog.h"
#include "ui/session/session.h"

namespace irstep::ui {

class Picker;

/// Pops up the lists of what LLVM has, below `anchor`.
class Pickers : public QObject {
  Q_OBJECT

public:
  Pickers(Session& session, QString recorder, Theme& theme, QObject* parent = nullptr);

  /// Adds the chosen pass at the selected step.
  void pickPass(QWidget& anchor);
  /// These run `pipeline` for the chosen target or CPU.
  void pickTarget(QWidget& anchor, const Pipeline& pipeline);
  void pickCpu(QWidget& anchor, const Pipeline& pipeline);

private:
  Picker* popUp(const QString& heading, QWidget& anchor);

  Session& session_;
  Theme& theme_;
  Catalog catalog_;
};

} // namespace irstep::ui
