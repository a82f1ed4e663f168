#include "ui/features/help/palette.h"

#include "ui/base/lists/picker.h"
#include "ui/base/theme/markup.h"

#include <QDialog>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace irstep::ui {
namespace {

using Listed = Commands::Listed;

Choice choiceOf(const Listed& command, std::size_t index) {
  const QAction& action = *command.action;
  ListRow row{.title = titleOf(action),
              .detail = command.menus.join(" ▸ "),
              .dimmed = !action.isEnabled(),
              .toolTip = action.isEnabled() || !action.statusTip().isEmpty()
                             ? action.toolTip()
                             : QObject::tr("Not available now.")};
  if (action.isChecked())
    row.badges.push_back({QObject::tr("on"), Theme::Color::Accent});
  if (!action.shortcut().isEmpty())
    row.badges.push_back(
        {action.shortcut().toString(QKeySequence::NativeText), Theme::Color::Muted, true});
  return {QString::number(index), row};
}

/// The menus in columns of about equal length.
QString sheetOf(std::vector<Listed> commands, const Theme& theme) {
  constexpr std::size_t columns = 3;
  std::erase_if(commands, [](const Listed& each) { return each.action->shortcut().isEmpty(); });
  const QString column =
      "<td width='33%' style='padding:0 14px'><table cellpadding='1' width='100%'>";
  QString html = "<table width='100%'><tr>" + column;
  std::size_t filled = 1;
  QString menu;
  for (std::size_t index = 0; index < commands.size(); ++index) {
    const Listed& command = commands[index];
    if (std::exchange(menu, command.menus.front()) != command.menus.front()) {
      const auto length = std::ranges::count_if(
          commands, [&](const Listed& each) { return each.menus.front() == menu; });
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

void showPalette(const Commands& commands, QWidget& bench, Theme& theme) {
  const std::vector<Listed> listed = commands.all();
  std::vector<Choice> choices;
  choices.reserve(listed.size());
  for (const Listed& command : listed)
    choices.push_back(choiceOf(command, choices.size()));
  auto* picker = new Picker(QObject::tr("Commands"), theme, bench);
  picker->resize(640, picker->height());
  picker->move(bench.mapToGlobal(QPoint((bench.width() - picker->width()) / 2, 0)));
  picker->takeOnlyChoices();
  picker->offer(std::move(choices));
  // Queued, so that a command which asks where the focus is finds it back in the window.
  QObject::connect(
      picker, &Picker::picked, &bench,
      [listed](const QString& index) {
        if (QAction* action = listed[index.toUInt()].action)
          action->trigger();
      },
      Qt::QueuedConnection);
}

void showShortcuts(const Commands& commands, QWidget& bench, Theme& theme) {
  auto* sheet = new QDialog(bench.window());
  sheet->setAttribute(Qt::WA_DeleteOnClose);
  sheet->setWindowTitle(QObject::tr("Shortcuts"));
  auto* page = new QTextBrowser;
  page->setObjectName("shortcutSheet");
  page->setHtml(sheetOf(commands.all(), theme));
  auto* layout = new QVBoxLayout(sheet);
  layout->setContentsMargins({});
  layout->addWidget(page);
  sheet->resize(QSize(1240, 700).boundedTo(bench.window()->size() * 0.94));
  sheet->open();
}

} // namespace irstep::ui
