#pragma once

#include <QString>

namespace irstep::ui {

/// What a pass does, in two or three sentences, from resources/passes. Empty if we have none.
QString noteOnPass(const QString& pass);

} // namespace irstep::ui
