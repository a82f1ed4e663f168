#pragma once

#include "ui/session/lessons/lesson.h"

class QSettings;

namespace irstep::ui {

/// By its name, or else by its first line.
bool isLessonFile(const QString& path);

/// Throws `trace::Error` with a sentence that names the cause and its line.
Lesson readLesson(const QString& path);

struct BuiltInLesson {
  QString path;
  QString title;
  QString summary;
};

/// Those of `resources/lessons`, in order.
std::vector<BuiltInLesson> builtInLessons();

/// The paths of the lessons that the user has taken to their end.
QStringList finishedLessons(const QSettings& settings);
void markFinished(QSettings& settings, const QString& path);

} // namespace irstep::ui
