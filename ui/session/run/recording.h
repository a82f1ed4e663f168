#pragma once

#include "core/trace/reader.h"
#include "ui/base/jobs.h"
#include "ui/base/process.h"
#include "ui/session/input/document.h"
#include "ui/session/pipeline/pipeline.h"

#include <QTemporaryDir>

namespace irstep::ui {

/// A trace, with a file of our own that holds it for as long as any copy of this lives.
struct Recorded {
  /// Null if nothing could be read.
  std::shared_ptr<const trace::Trace> trace;
  std::shared_ptr<QTemporaryDir> folder;
  /// It was opened, so its command is someone else's.
  bool isFromFile = false;
  QString openedPath;

  [[nodiscard]] QString path() const { return folder->filePath("trace"); }
  /// `irstep-cli query` on a function. `words` are the topic and the flags that name the steps.
  [[nodiscard]] Process::Launch query(const QString& recorder, trace::UnitId unit,
                                      const QStringList& words) const;
};

/// Gets one trace at a time, from the recorder or from a file, and never blocks. Starting on
/// another abandons the one before, of which no more is heard.
class Recording : public QObject {
  Q_OBJECT

public:
  /// `recorder` is the path of irstep-cli.
  explicit Recording(QString recorder, QObject* parent = nullptr);

  [[nodiscard]] const QString& recorder() const { return recorder_; }

  void record(const Pipeline& pipeline, const Source& source);
  void load(const QString& path);
  /// Reads the log from its path, or else from its bytes.
  void import(const Source& log);
  [[nodiscard]] int percentImported() const { return percentImported_; }
  /// Ends the run early. `finished` follows, with the steps so far.
  void stop() { process_.stop(); }
  void abandon();
  [[nodiscard]] bool isBusy() const { return busy_; }

signals:
  /// Not for a run that is over in a moment.
  void grew(const Recorded& recorded);
  /// `problem` is what the trace itself cannot tell, such as that the recorder is missing.
  void finished(const Recorded& recorded, const QString& problem);

private:
  void begin();
  QString inputFile(const Source& source);
  /// `arguments` may throw `trace::Error`.
  void launch(const std::function<QStringList()>& arguments);
  void poll();
  void finish(const QString& problem);
  [[nodiscard]] QString whyUnfinished() const;

  QString recorder_;
  bool busy_ = false;
  int percentImported_ = 0;
  Recorded recorded_;
  Process process_;
  Process::Exit exit_;
  /// The importer's, without the file's name, which may be that of a copy.
  QString refusal_;
  std::shared_ptr<trace::Reader> reader_;
  QTimer pollTimer_;
  Jobs jobs_;
};

} // namespace irstep::ui
