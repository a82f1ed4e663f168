#pragma once

#include "ui/base/theme/theme.h"

class QMenuBar;

/// Both are read off the menus, so they hold whatever the window can do.
namespace irstep::ui {

/// Pops up a searchable list of every command, and runs the one that is chosen.
void showPalette(QMenuBar& menus, Theme& theme);

/// Opens a sheet of every shortcut, by menu.
void showShortcuts(QMenuBar& menus, Theme& theme);

} // namespace irstep::ui
