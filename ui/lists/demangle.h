#pragma once

#include <QString>

#include <string>

namespace irstep::ui {

/// A C++ or legacy Rust symbol as its source spells it. Any other name stays as it is.
QString demangle(const std::string& symbol);

} // namespace irstep::ui
