#pragma once

#include "tests/support/scratch_folder.h"
#include "ui/base/editor/code_editor.h"
#include "ui/base/lists/picker.h"
#include "ui/features/diff/diff_view.h"
#include "ui/features/input/input_pane.h"
#include "ui/features/notices/banner.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QDialog>
#include <QLineEdit>
#include <QListView>
#include <QMimeData>
#include <QPushButton>
#include <QSettings>
#include <QTest>

#include <gmock/gmock.h>

namespace irstep::ui {

/// The real window on the real recorder, driven by keys and clicks.
class WindowTest : public testing::Test {
protected:
  WindowTest() { start(); }

  void start() {
    window.reset();
    window = std::make_unique<MainWindow>(IRSTEP_CLI, theme, settings);
    window->show();
    activate();
  }

  void activate() {
    window->activateWindow();
    EXPECT_TRUE(QTest::qWaitForWindowActive(window.get()));
  }

  static void waitUntil(const std::function<bool()>& condition) {
    QApplication::processEvents();
    if (!QTest::qWaitFor(condition, 60'000))
      throw std::runtime_error("the window did not get there");
  }

  void settle() {
    waitUntil([&] { return window->isSettled(); });
  }

  QString write(const char* name, std::string_view bytes) {
    return QString::fromStdString(folder.write(name, bytes));
  }

  void open(const QString& path) {
    window->session().openFile(path);
    settle();
  }

  void drop(const QString& path) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(path)});
    QDragEnterEvent enter({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window.get(), &enter);
    QApplication::sendEvent(window.get(), &drop);
    settle();
  }

  static QWidget* focus() {
    QWidget* popup = QApplication::activePopupWidget();
    if (popup)
      return popup->focusWidget() ? popup->focusWidget() : popup;
    return QApplication::focusWidget();
  }

  void press(const char* keys) {
    const QKeyCombination key = QKeySequence(keys)[0];
    QTest::keyClick(focus() ? focus() : window.get(), key.key(), key.keyboardModifiers());
    QApplication::processEvents();
  }

  void pressAndSettle(const char* keys) {
    press(keys);
    settle();
  }

  static void type(const QString& text) { QTest::keyClicks(focus(), text); }

  void run(const QString& command) {
    press("Ctrl+L");
    type(command);
    pressAndSettle("Return");
  }

  static void clickButton(const QWidget& within, const QString& text) {
    for (QAbstractButton* button : within.findChildren<QAbstractButton*>())
      if (button->isVisible() &&
          (button->objectName() == text || button->text().remove('&').contains(text)))
        return QTest::mouseClick(button, Qt::LeftButton);
    throw std::runtime_error("no button " + text.toStdString());
  }

  void click(const QString& text) {
    clickButton(*window, text);
    settle();
  }

  void clickRow(const char* list, const QString& title) {
    QListView& view = window->findChild<FilteredList*>(list)->view();
    const QModelIndex row =
        view.model()->match(view.model()->index(0, 0), Qt::DisplayRole, title).value(0);
    ASSERT_TRUE(row.isValid()) << title.toStdString();
    view.scrollTo(row);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(row).center());
    settle();
  }

  /// In the picker that has just popped up.
  void pick(const QString& text) {
    auto* picker = qobject_cast<Picker*>(QApplication::activePopupWidget());
    ASSERT_NE(picker, nullptr);
    waitUntil([&] { return picker->list().current().has_value(); });
    type(text);
    pressAndSettle("Return");
    activate();
  }

  void addPass(const QString& name) {
    press("Ctrl+K");
    pick(name);
  }

  /// Presses keys that open a dialog, and deals with it.
  void inDialog(const char* keys, const std::function<void(QWidget&)>& act) {
    bool seen = false;
    QTimer timer;
    QObject::connect(&timer, &QTimer::timeout, [&] {
      if (QWidget* dialog = QApplication::activeModalWidget(); dialog && !std::exchange(seen, true))
        act(*dialog);
    });
    timer.start(5);
    pressAndSettle(keys);
    EXPECT_TRUE(seen) << keys << " opened no dialog";
    activate();
  }

  template <class Part>
  [[nodiscard]] Part& part(const QString& name = {}) const {
    return *window->findChild<Part*>(name);
  }
  [[nodiscard]] Selection& selection() const { return window->session().selection(); }
  [[nodiscard]] std::string pass() const {
    return selection().isValid()
               ? std::string(selection().trace()->steps()[selection().step()].pass)
               : "";
  }
  [[nodiscard]] std::string function() const {
    return selection().trace()->unit(selection().unit().value()).name;
  }
  [[nodiscard]] std::string pane(Side side) const {
    return part<DiffView>().editor(side).text().toStdString();
  }
  [[nodiscard]] std::string banner(const char* name = "outcome") const {
    return window->findChild<Banner*>(name)->text().toStdString();
  }
  [[nodiscard]] std::string command() const {
    return window->findChild<QWidget*>("command")->property("text").toString().toStdString();
  }

  test::ScratchFolder folder;
  QSettings settings{QString::fromStdString(folder.path("settings.ini")), QSettings::IniFormat};
  Theme theme;
  std::unique_ptr<MainWindow> window;
};

/// Answers a file dialog.
inline auto choosing(const QString& path) {
  return [path](QWidget& dialog) {
    auto* name = dialog.findChild<QLineEdit*>("fileNameEdit");
    name->setText(path);
    QTest::keyClick(name, Qt::Key_Return);
  };
}

constexpr const char* foldable = R"(; RUN: opt -S -passes=dce,sroa,instsimplify %s | FileCheck %s
; RUN: opt -S -passes=instcombine < %s
define i32 @first(i32 %x) {
  %dead = mul i32 %x, %x
  %same = add i32 %x, 0
  %twice = mul i32 %same, 2
  ret i32 %twice
}
define i32 @second(i32 %y) {
  %kept = or i32 %y, 0
  ret i32 %kept
}
)";

} // namespace irstep::ui
