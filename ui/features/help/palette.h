#pragma once

#include "ui/base/shell/commands.h"

/// Both are read off the menus, so they hold whatever the window can do.
namespace irstep::ui {

/// Pops up a searchable list of every command, and runs the one that is chosen.
void showPalette(const Commands& commands, QWidget& bench, Theme& theme);

/// Opens a sheet of every shortcut, by menu.
void showShortcuts(const Commands& commands, QWidget& bench, Theme& theme);

} // namespace irstep::ui
