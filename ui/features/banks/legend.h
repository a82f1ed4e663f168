#pragma once

#include "ui/base/theme/theme.h"

#include <QWidget>

namespace irstep::ui {

class ShownCode;

/// The banks that the diff has registers in.
class BankLegend : public QWidget {
public:
  BankLegend(const ShownCode& code, Theme& theme, QWidget* parent = nullptr);

private:
  void refresh();

  const ShownCode& code_;
  Theme& theme_;
};

} // namespace irstep::ui
