#pragma once

#include "ui/base/theme/theme.h"

#include <QWidget>

namespace irstep::ui {

class DiffView;

/// The banks that the diff has registers in.
class BankLegend : public QWidget {
public:
  BankLegend(const DiffView& diff, Theme& theme, QWidget* parent = nullptr);

private:
  void refresh();

  const DiffView& diff_;
  Theme& theme_;
};

} // namespace irstep::ui
