#include "ui/features/banks/rule_file.h"

#include "ui/base/widgets.h"

#include <QDir>
#include <QFileDialog>
#include <QMessageBox>
#include <QSettings>

namespace irstep::ui {
namespace {

constexpr const char* setting = "bankRules/file";
constexpr const char* practiceName = "lesson.rules";
constexpr qint64 mostBytes = 4 << 20;
constexpr const char* firstWords = R"(# Your rows are tried before the built-in ones, in order.
# OPCODE: REGISTERS if CONDITIONS -> BANKS then LOWERING
# G_ADD: uniform s32 -> vgpr = vgpr, vgpr
)";

QString fileFilter() {
  return RuleFile::tr("Bank rules (*.rules);;All files (*)");
}

} // namespace

RuleFile::RuleFile(QSettings& settings, QWidget& window) : settings_(settings), window_(window) {}

QString RuleFile::defaultPath() const {
  return QFileInfo(settings_.fileName()).absoluteDir().filePath("my.rules");
}

void RuleFile::restore() {
  if (const QString chosen = settings_.value(setting).toString(); !chosen.isEmpty() && open(chosen))
    return;
  if (!QFileInfo::exists(defaultPath()))
    document_.reset({QFileInfo(defaultPath()).fileName(), defaultPath(), firstWords});
  else if (!open(defaultPath())) // With no path, saving cannot overwrite what we could not read.
    document_.reset({"my.rules", {}, firstWords});
}

bool RuleFile::isPractice() const {
  return scratch_ && path() == scratch_->filePath(practiceName);
}

void RuleFile::setPractice(bool on) {
  if (on) {
    const QString path = (scratch_ ? *scratch_ : scratch_.emplace()).filePath(practiceName);
    QFile::remove(path);
    document_.reset(
        {practiceName, path, "# This file is the lesson's. Your own rules are untouched.\n"});
  } else if (isPractice()) {
    document_.reset({});
    restore();
  }
}

bool RuleFile::open(const QString& path) {
  if (QFileInfo(path).size() > mostBytes) {
    emit failed(tr("Cannot open %1: it is larger than the limit of 4 MB.").arg(path));
    return false;
  }
  if (!settleEdits())
    return false;
  try {
    document_.reset(readSource(path));
  } catch (const trace::Error& error) {
    emit failed(error.what());
    return false;
  }
  settings_.setValue(setting, this->path());
  return true;
}

void RuleFile::openByDialog() {
  const QString chosen = QFileDialog::getOpenFileName(&window_, tr("Open bank rules"),
                                                      QFileInfo(path()).path(), fileFilter());
  if (!chosen.isEmpty())
    open(chosen);
}

bool RuleFile::save() {
  if (path().isEmpty()) {
    saveAs();
    return !path().isEmpty();
  }
  if (!document_.isModified() && QFileInfo::exists(path()))
    return true;
  if (document_.isInConflict() &&
      ask(window_, tr("The file has changed"),
          tr("Another program has changed %1. Save over its changes?").arg(document_.source().name),
          QMessageBox::Save | QMessageBox::Cancel) != QMessageBox::Save)
    return false;
  if (path() == defaultPath())
    QDir().mkpath(QFileInfo(path()).path());
  return saveTo(path());
}

void RuleFile::saveAs() {
  QFileDialog dialog(&window_, tr("Save your bank rules"),
                     path() == defaultPath() ? QDir::currentPath() : QFileInfo(path()).path(),
                     fileFilter());
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix("rules");
  dialog.selectFile(document_.source().name);
  if (dialog.exec() == QDialog::Accepted)
    saveTo(dialog.selectedFiles().value(0));
}

bool RuleFile::saveTo(const QString& path) {
  try {
    document_.saveAs(path);
  } catch (const trace::Error& error) {
    emit failed(error.what());
    return false;
  }
  if (!isPractice())
    settings_.setValue(setting, this->path());
  return true;
}

bool RuleFile::settleEdits() {
  if (!document_.isModified())
    return true;
  const int answer = ask(window_, tr("Unsaved bank rules"),
                         tr("Save your bank rules to %1?").arg(document_.source().name),
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

} // namespace irstep::ui
