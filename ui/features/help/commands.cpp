#include "ui/features/help/commands.h"

#include "ui/base/lists/picker.h"
#include "ui/base/theme/markup.h"

#include <QDialog>
#include <QMenuBar>
#include <QPointer>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace irstep::ui {
namespace {

struct Command {
  QPointer<QAction> action;
  /// The menus that lead to it, outermost first.
  QStringList menus;
};

QString titleOf(const QAction& action) {
  static const QRegularExpression mnemonic("&(.)");
  return action.text().replace(mnemonic, "\\1");
}

void collect(const QWidget& menu, const QStringList& path, std::vector<Command>& commands) {
  for (QAction* action : menu.actions()) {
    if (QMenu* inner = action->menu()) {
      emit inner->aboutToShow(); // Some fill themselves only then.
      collect(*inner, path + QStringList(titleOf(*action)), commands);
    } else if (!action->isSeparator() && action->isVisible()) {
      commands.push_back({action, path});
    }
  }
}

std::vector<Command> commandsOf(const QMenuBar& menus) {
  std::vector<Command> commands;
  collect(menus, {}, commands);
  return commands;
}

Choice choiceOf(const Command& command, std::size_t index) {
  const QAction& action = *command.action;
  ListRow row{.title = titleOf(action),
              .detail = command.menus.join(" ▸ "),
              .dimmed = !action.isEnabled(),
              .toolTip = action.isEnabled() ? action.toolTip() : QObject::tr("Not available now.")};
  if (action.isChecked())
    row.badges.push_back({QObject::tr("on"), Theme::Color::Accent});
  if (!action.shortcut().isEmpty())
    row.badges.push_back(
        {action.shortcut().toString(QKeySequence::NativeText), Theme::Color::Muted, true});
  return {QString::number(index), row};
}

/// The menus in columns of about equal length.
QString sheetOf(std::vector<Command> commands, const Theme& theme) {
  constexpr std::size_t columns = 3;
  std::erase_if(commands, [](const Command& each) { return each.action->shortcut().isEmpty(); });
  const QString column =
      "<td width='33%' style='padding:0 14px'><table cellpadding='1' width='100%'>";
  QString html = "<table width='100%'><tr>" + column;
  std::size_t filled = 1;
  QString menu;
  for (std::size_t index = 0; index < commands.size(); ++index) {
    const Command& command = commands[index];
    if (std::exchange(menu, command.menus.front()) != command.menus.front()) {
      const auto length = std::ranges::count_if(
          commands, [&](const Command& each) { return each.menus.front() == menu; });
      if (index + length / 2 > filled * commands.size() / columns) {
        html += "</table></td>" + column;
        ++filled;
      }
      html +=
          "<tr><th align='left' style='padding-top:10px'>" + menu.toHtmlEscaped() + "</th></tr>";
    }
    const QString keys = command.action->shortcut().toString(QKeySequence::NativeText);
    html += QString("<tr><td>%1</td><td align='right' style='white-space:nowrap'>%2</td></tr>")
                .arg(titleOf(*command.action).toHtmlEscaped(),
                     markup::tinted(keys.toHtmlEscaped(), Theme::Color::Accent, theme));
  }
  return html + "</table></td></tr></table>";
}

} // namespace

void showPalette(QMenuBar& menus, Theme& theme) {
  const std::vector<Command> commands = commandsOf(menus);
  std::vector<Choice> choices;
  choices.reserve(commands.size());
  for (const Command& command : commands)
    choices.push_back(choiceOf(command, choices.size()));
  auto* picker = new Picker(QObject::tr("Commands"), theme, menus);
  picker->resize(640, picker->height());
  picker->move(menus.mapToGlobal(QPoint((menus.width() - picker->width()) / 2, menus.height())));
  picker->takeOnlyChoices();
  picker->offer(std::move(choices));
  // Queued, so that a command which asks where the focus is finds it back in the window.
  QObject::connect(
      picker, &Picker::picked, &menus,
      [commands](const QString& index) {
        if (QAction* action = commands[index.toUInt()].action)
          action->trigger();
      },
      Qt::QueuedConnection);
}

void showShortcuts(QMenuBar& menus, Theme& theme) {
  auto* sheet = new QDialog(menus.window());
  sheet->setAttribute(Qt::WA_DeleteOnClose);
  sheet->setWindowTitle(QObject::tr("Shortcuts"));
  auto* page = new QTextBrowser;
  page->setObjectName("shortcutSheet");
  page->setHtml(sheetOf(commandsOf(menus), theme));
  auto* layout = new QVBoxLayout(sheet);
  layout->setContentsMargins({});
  layout->addWidget(page);
  sheet->resize(QSize(1240, 700).boundedTo(menus.window()->size() * 0.94));
  sheet->open();
}

} // namespace irstep::ui
