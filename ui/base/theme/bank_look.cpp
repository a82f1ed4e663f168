#include "ui/base/theme/bank_look.h"

namespace irstep::ui {

using Color = Theme::Color;

QFont BankLook::appliedTo(QFont font) const {
  font.setBold(bold);
  font.setUnderline(underlined);
  return font;
}

BankLook lookOf(Bank bank) {
  switch (bank) {
  case Bank::Sgpr:
    return {"sgpr", QObject::tr("Scalar register: one value for the whole wave"),
            Color::BankScalar};
  case Bank::Vgpr:
    return {"vgpr", QObject::tr("Vector register: a value for each lane"), Color::BankVector, true};
  case Bank::Vcc:
    return {"vcc", QObject::tr("Lane mask: a bit for each lane, held in scalar registers"),
            Color::BankMask, false, true};
  case Bank::Agpr:
    return {"agpr", QObject::tr("Accumulator register: a value for each lane, for matrix units"),
            Color::BankAccumulator, true, true};
  case Bank::Gpr:
    return {"gpr", QObject::tr("General-purpose register"), Color::BankScalar};
  case Bank::Fpr:
    break;
  }
  return {"fpr", QObject::tr("Floating-point or vector register"), Color::BankVector, true};
}

} // namespace irstep::ui
