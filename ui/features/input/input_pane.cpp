#include "ui/features/input/input_pane.h"

#include "ui/base/editor/find_bar.h"
#include "ui/features/input/input_editor.h"
#include "ui/session/input/dialect.h"

#include <QLabel>
#include <QVBoxLayout>

namespace irstep::ui {

InputPane::InputPane(Document& document, Theme& theme, QWidget* parent)
    : QWidget(parent), document_(document), editor_(new InputEditor(theme)),
      findBar_(new FindBar(*editor_, theme)),
      bitcodeNote_(new QLabel(
          tr("This input is bitcode, which cannot be edited. Step 0 shows it as text."))) {
  editor_->setObjectName("inputEditor");
  // A dropped file is opened by the window, not typed into the text.
  editor_->setAcceptDrops(false);
  editor_->viewport()->setAcceptDrops(false);
  bitcodeNote_->setProperty("role", "muted");
  bitcodeNote_->setAlignment(Qt::AlignCenter);
  setFocusProxy(editor_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(editor_, 1);
  layout->addWidget(bitcodeNote_, 1);
  layout->addWidget(findBar_);

  connect(editor_, &QsciScintilla::textChanged, this, &InputPane::store);
  connect(&document_, &Document::statusChanged, this,
          [this] { editor_->setLikeC(isSourceCode(document_.source())); });
  connect(&document_, &Document::replaced, this, [this] {
    stale_ = true;
    if (isVisible())
      load();
  });
}

CodeEditor& InputPane::editor() const {
  return *editor_;
}

void InputPane::addHeader(QWidget* bar) {
  static_cast<QVBoxLayout*>(layout())->insertWidget(0, bar);
}

void InputPane::showError(int line, int column, const QString& message) {
  load();
  editor_->showError(line, column, message);
}

void InputPane::showEvent(QShowEvent* event) {
  load();
  QWidget::showEvent(event);
}

void InputPane::load() {
  if (!stale_)
    return;
  const Source& source = document_.source();
  const trace::InputFormat format = source.format();
  const bool bitcode = format == trace::InputFormat::Bitcode;
  const bool sameFile =
      std::exchange(loadedPath_, source.path) == source.path && !source.path.isEmpty();
  const int firstLine = sameFile ? editor_->firstVisibleLine() : 0;
  editor_->setVisible(!bitcode);
  bitcodeNote_->setVisible(bitcode);
  const QByteArray bytes = bitcode ? QByteArray() : source.bytes;
  editor_->clearError();
  editor_->setLanguage(format == trace::InputFormat::Mir ? trace::Language::Mir
                                                         : trace::Language::Ir);
  editor_->setEolMode(bytes.contains("\r\n") ? QsciScintilla::EolWindows : QsciScintilla::EolUnix);
  editor_->clear();
  editor_->SendScintilla(QsciScintilla::SCI_APPENDTEXT, std::uintptr_t(bytes.size()), bytes.data());
  editor_->SendScintilla(QsciScintilla::SCI_EMPTYUNDOBUFFER);
  editor_->setFirstVisibleLine(firstLine);
  stale_ = false;
}

void InputPane::store() {
  if (!stale_)
    document_.edit(editor_->bytes(0, editor_->length()).left(editor_->length()));
}

} // namespace irstep::ui
