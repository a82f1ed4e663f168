#pragma once

#include <QString>

#include <string>

namespace irstep::ui {

/// A C++ or legacy Rust symbol as its source spells it. Any other name stays as it is.
QString demangle(const std::string& symbol);

/// A demangled name without its parameters, template arguments and return type, to fit in a list.
QString briefName(const QString& name);

} // namespace irstep::ui
