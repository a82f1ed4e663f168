#include "ui/features/banks/legend.h"

#include "ui/base/theme/bank_look.h"
#include "ui/session/view/registers.h"
#include "ui/session/view/shown_code.h"

#include <QHBoxLayout>
#include <QLabel>

namespace irstep::ui {

BankLegend::BankLegend(const ShownCode& code, Theme& theme, QWidget* parent)
    : QWidget(parent), code_(code), theme_(theme) {
  setObjectName("bankLegend");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(18, 0, 8, 0);
  row->setSpacing(10);
  auto* title = new QLabel(tr("Banks"));
  title->setProperty("role", "muted");
  row->addWidget(title);
  for (std::uint8_t bank = 0; bank < bankCount; ++bank) {
    const BankLook look = lookOf(Bank(bank));
    auto* label = new QLabel(look.name);
    label->setToolTip(look.meaning);
    label->setFont(look.appliedTo(theme.codeFont()));
    row->addWidget(label);
  }
  const auto tint = [this, row] {
    for (std::uint8_t bank = 0; bank < bankCount; ++bank)
      row->itemAt(bank + 1)->widget()->setStyleSheet(
          QString("QLabel { color: %1 }").arg(theme_.color(lookOf(Bank(bank)).color).name()));
  };
  connect(&theme, &Theme::changed, this, tint);
  connect(&code, &ShownCode::shown, this, &BankLegend::refresh);
  tint();
  refresh();
}

void BankLegend::refresh() {
  const Comparison* comparison = code_.comparison();
  QList<int> used;
  for (std::uint8_t bank = 0; bank < bankCount; ++bank) {
    const bool isUsed =
        comparison && std::ranges::any_of(comparison->halves, [&](const auto& half) {
          return half.registers && half.registers->has(Bank(bank));
        });
    if (isUsed)
      used << bank;
  }
  // One bank needs no legend.
  for (int index = 0; index < layout()->count(); ++index)
    layout()->itemAt(index)->widget()->setVisible(used.size() > 1 &&
                                                  (index == 0 || used.contains(index - 1)));
}

} // namespace irstep::ui
