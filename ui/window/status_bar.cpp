#include "ui/window/status_bar.h"

#include <QLabel>
#include <QProgressBar>

namespace irstep::ui {
namespace {

QString counted(std::size_t count, const QString& one, const QString& many) {
  return QLocale().toString(qulonglong(count)) + ' ' + (count == 1 ? one : many);
}

} // namespace

StatusBar::StatusBar(Session& session, QWidget* parent)
    : QStatusBar(parent), session_(session), text_(new QLabel), version_(new QLabel),
      bar_(new QProgressBar) {
  setSizeGripEnabled(false);
  for (QLabel* label : {text_, version_}) {
    label->setTextFormat(Qt::PlainText);
    label->setProperty("role", "muted");
    label->setContentsMargins(8, 0, 8, 0);
  }
  text_->setObjectName("status");
  text_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  // How many steps a pipeline will take is not known until it ends.
  bar_->setRange(0, 0);
  bar_->setFixedWidth(140);
  addWidget(text_, 1);
  addPermanentWidget(bar_);
  addPermanentWidget(version_);

  tick_.setInterval(1000);
  connect(&tick_, &QTimer::timeout, this, &StatusBar::refresh);
  connect(&session_.document(), &Document::statusChanged, this, &StatusBar::refresh);
  connect(&session_, &Session::stateChanged, this, [this] {
    hasNews_ = false;
    sinceNews_.start();
    session_.isBusy() ? tick_.start() : tick_.stop();
    clearMessage();
    refresh();
  });
  for (const auto signal : {&Selection::traceChanged, &Selection::traceGrew})
    connect(&session_.selection(), signal, this, [this] {
      hasNews_ = true;
      sinceNews_.start();
      refresh();
    });
  refresh();
}

void StatusBar::refresh() {
  const auto& trace = session_.selection().trace();
  bar_->setVisible(session_.isBusy());
  text_->setText(session_.isBusy() ? progress() : summary());
  version_->setText(!trace || trace->command().llvmVersion.empty()
                        ? QString()
                        : "LLVM " + toQString(trace->command().llvmVersion));
}

QString StatusBar::progress() const {
  if (session_.activity() == Session::Activity::Loading)
    return tr("Opening the trace…");
  if (session_.activity() == Session::Activity::Importing)
    return tr("Importing the log… %1%").arg(session_.percentImported());
  if (session_.activity() == Session::Activity::Replaying)
    return tr("Replaying from the input to add the pass…");
  const auto& trace = session_.selection().trace();
  if (!hasNews_ || !trace || trace->steps().empty())
    return tr("Recording…");
  const QString steps = counted(trace->steps().size() - 1, tr("step"), tr("steps"));
  const qint64 quiet = sinceNews_.elapsed() / 1000;
  if (quiet < 2)
    return tr("Recording… %1 so far").arg(steps);
  return tr("Recording… %1 so far. The last, %2, came %3 s ago.")
      .arg(steps, toQString(trace->steps().back().pass), QString::number(quiet));
}

QString StatusBar::summary() const {
  if (session_.isStale() && !session_.isScratch())
    return tr("The input has changed since this run. F5 runs it again.");
  const auto& trace = session_.selection().trace();
  if (!trace || trace->steps().empty())
    return {};
  QString text = tr("%1 on %2")
                     .arg(counted(trace->steps().size() - 1, tr("step"), tr("steps")),
                          counted(trace->units().size() - 1, tr("function"), tr("functions")));
  QStringList added;
  for (const Insertion::Pass& pass : session_.insertion().passes)
    added << pass.name;
  if (!added.isEmpty())
    text += tr(". The pipeline is cut after step %1, for your passes: %2")
                .arg(session_.insertion().after)
                .arg(added.join(", "));
  return text;
}

} // namespace irstep::ui
