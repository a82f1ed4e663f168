#include "ui/session/input/dialect.h"

#include <QFileInfo>
#include <QHash>

namespace irstep::ui {

QString dialectOfName(const QString& name) {
  static const QHash<QString, QString> dialects{
      {"c", "c"},     {"i", "c"},    {"cc", "c++"}, {"cpp", "c++"},     {"cxx", "c++"},
      {"c++", "c++"}, {"ii", "c++"}, {"cl", "cl"},  {"clcpp", "clcpp"}, {"hip", "hip"}};
  return dialects.value(QFileInfo(name).suffix().toLower());
}

QString irNameOf(const Source& source) {
  return QFileInfo(source.name).completeBaseName() + ".ll";
}

} // namespace irstep::ui
