#include "ui/features/findings/reduction_view.h"

#include "ui/base/editor/code_editor.h"
#include "ui/base/widgets.h"

#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QPlainTextEdit>

namespace irstep::ui {

ReductionView::ReductionView(const Investigation& investigation, Theme& theme, QWidget* parent)
    : QSplitter(parent), investigation_(investigation), theme_(theme), test_(new CodeEditor(theme)),
      report_(new QPlainTextEdit), size_(makeLabel("muted")) {
  setObjectName("reduction");
  setHandleWidth(1);
  setChildrenCollapsible(false);
  test_->setObjectName("reducedTest");
  test_->setAccessibleName(tr("Reduced test"));
  test_->setReadOnly(true);
  test_->setWrapMode(QsciScintilla::WrapWord);
  test_->setWrapIndentMode(QsciScintilla::WrapIndentIndented);
  report_->setObjectName("bugReport");
  report_->setAccessibleName(tr("Bug report"));
  report_->setReadOnly(true);
  report_->setFont(theme.codeFont());
  addButton(*addHalf(tr("Test"), size_, test_, true), "openTest", "box-arrow-in-down-right",
            tr("Open"), [this] { emit openRequested(); });
  addHalf(tr("Bug report"), makeLabel("muted", tr("Markdown")), report_, false);
  setSizes({5500, 4500});
  connect(&investigation, &Investigation::changed, this, &ReductionView::refresh);
}

QHBoxLayout* ReductionView::addHalf(const QString& title, QLabel* detail, QWidget* text,
                                    bool isTest) {
  detail->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  QWidget* bar = makeRow("bar", {makeLabel("heading", title), detail}, detail);
  auto* row = static_cast<QHBoxLayout*>(bar->layout());
  const QString what = isTest ? "Test" : "Report";
  addButton(*row, "copy" + what, "clipboard", tr("Copy"), [this, isTest] {
    QGuiApplication::clipboard()->setText(toQString(isTest ? shown_.testText : shown_.reportText));
    emit said(isTest ? tr("Copied the test.") : tr("Copied the bug report."));
  });
  addButton(*row, "save" + what, "save", tr("Save…"), [this, isTest] {
    // The dialog outlasts whatever happens to the run meanwhile.
    const QString name = toQString(shown_.test.value_or(""));
    emit saveRequested(isTest ? name : QFileInfo(name).completeBaseName() + ".md",
                       QByteArray::fromStdString(isTest ? shown_.testText : shown_.reportText),
                       isTest ? trace::FileKind::ReducedTest : trace::FileKind::BugReport);
  });
  addWidget(makeColumn("", {bar, text}, text));
  return row;
}

void ReductionView::addButton(QHBoxLayout& row, const QString& name, const char* icon,
                              const QString& text, const std::function<void()>& act) {
  row.addWidget(
      withName(name, makeTool(theme_.icon(icon, Theme::Color::Text), {}, act, ' ' + text)));
}

void ReductionView::copy() {
  report_->hasFocus() ? report_->copy() : test_->copy();
}

void ReductionView::refresh() {
  const report::Reduced reduction = investigation_.reduction().value_or(report::Reduced());
  if (std::exchange(shown_, reduction) == reduction)
    return;
  test_->setLanguage(shown_.test.value_or("").ends_with(".mir") ? trace::Language::Mir
                                                                : trace::Language::Ir);
  test_->setText(toQString(shown_.testText));
  report_->setPlainText(toQString(shown_.reportText));
  size_->setText((shown_.stopped ? tr("%1 → %2 instructions, stopped") : tr("%1 → %2 instructions"))
                     .arg(shown_.instructionsBefore)
                     .arg(shown_.instructionsAfter));
}

} // namespace irstep::ui
