#pragma once

#include "ui/session/run/recording.h"

#include <QJsonObject>

namespace irstep::ui {

/// Runs one `irstep-cli query` at a time. A new one ends the one before, of which no more is heard.
class QueryProcess : public QObject {
  Q_OBJECT

public:
  explicit QueryProcess(QString recorder, QObject* parent = nullptr);
  ~QueryProcess() override;

  /// `words` are the topic and the flags that name the steps.
  void start(const Recorded& recorded, trace::UnitId unit, const QStringList& words);
  void cancel();
  [[nodiscard]] bool isBusy() const { return process_ != nullptr; }

signals:
  void answered(const QList<QJsonObject>& rows);
  void failed(const QString& problem);

private:
  void fail(QString problem);

  QString recorder_;
  QProcess* process_ = nullptr;
};

} // namespace irstep::ui
