#include "ui/features/start/examples.h"

#include "ui/base/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace irstep::ui {

std::vector<Example> examples() {
  const QJsonArray rows = jsonResource(":/examples/index.json").array();
  std::vector<Example> result;
  for (const QJsonValue row : rows) {
    Source source = readSource(":/examples/" + row["file"].toString());
    source.path.clear();
    result.push_back({row["title"].toString(), row["summary"].toString(), source,
                      row["pass"].toString().toStdString(), row["action"].toString()});
  }
  return result;
}

} // namespace irstep::ui
