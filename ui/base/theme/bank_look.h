#pragma once

#include "ui/base/theme/theme.h"

#include <QFont>

namespace irstep::ui {

enum class Bank : std::uint8_t { Sgpr, Vgpr, Vcc, Agpr, Gpr, Fpr };
constexpr std::uint8_t bankCount = 6;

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

} // namespace irstep::ui
