#pragma once

#include "ui/session/input/document.h"

namespace irstep::ui {

/// As clang's `-x` names the language of a file with this name; empty if it is no source file.
QString dialectOfName(const QString& name);

inline bool isSourceCode(const Source& source) {
  return !dialectOfName(source.name).isEmpty() && source.format() != trace::InputFormat::Bitcode;
}

/// What the IR of a source file is called.
QString irNameOf(const Source& source);

} // namespace irstep::ui
