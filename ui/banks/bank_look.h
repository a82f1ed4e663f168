#pragma once

#include "ui/banks/registers.h"
#include "ui/theme/theme.h"

#include <QWidget>

namespace irstep::ui {

class DiffView;

/// How a bank is drawn everywhere.
struct BankLook {
  QString name;
  QString meaning;
  Theme::Color color = Theme::Color::Text;
  bool bold = false;
  bool underlined = false;

  [[nodiscard]] QFont appliedTo(QFont font) const;
};

BankLook lookOf(Bank bank);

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
