#include "ui/features/findings/verdict.h"

#include <QJsonArray>

namespace irstep::ui {
namespace {

// Each is in the order of its enumeration, and ends with the word that claims least.
constexpr std::array verdictWords{"miscompile", "invalid",        "crash",
                                  "hang",       "no-fault-found", "unchecked"};
constexpr std::array relationWords{"refines", "differs", "proves-nothing"};
constexpr std::array statusWords{"ran", "verified", "fault", "unchecked"};

template <class Enum>
Enum named(const QJsonValue& word, std::span<const char* const> words) {
  return Enum(std::find(words.begin(), words.end() - 1, word.toString()) - words.begin());
}

RunAccount accountOf(const QJsonValue& json) {
  RunAccount account{json["outcome"].toString()};
  for (const QJsonValue value : json["values"].toArray())
    if (value["line"].toInt() > 0)
      account.values.push_back({std::uint32_t(value["line"].toInt() - 1), value["name"].toString(),
                                value["value"].toString(), value["count"].toInteger(1),
                                value["rounds"].toVariant().toStringList(),
                                value["first_difference"].toBool()});
  return account;
}

Witness witnessOf(const QJsonValue& json) {
  Witness witness{.entry = json["entry"].toString(),
                  .input = json["input"].toString(),
                  .relation = named<Witness::Relation>(json["relation"], relationWords),
                  .summary = json["summary"].toString(),
                  .runs = {accountOf(json["before"]), accountOf(json["after"])}};
  for (const QJsonValue input : json["inputs"].toArray())
    witness.inputs.emplace_back(input["name"].toString(), input["value"].toString());
  return witness;
}

} // namespace

const RunValue* RunAccount::firstDifference() const {
  const auto found = std::ranges::find_if(values, &RunValue::isFirstDifference);
  return found == values.end() ? nullptr : &*found;
}

QString Verdict::word() const {
  return verdictWords.at(std::size_t(kind));
}

std::optional<std::uint32_t> lineQuotedBy(const QString& message, const trace::Snapshot& function) {
  // The machine verifier prints the whole function ahead of its complaint.
  const QString mark = "- instruction:";
  const QString complaint = message.contains(mark) ? message.section(mark, 1) : message;
  for (const QString& quoted : complaint.split('\n').mid(0, 20)) {
    // A slot index may stand before a machine instruction.
    const std::string text = quoted.section('\t', -1).trimmed().toStdString();
    for (const trace::Item& item : function.items)
      if (item.kind == trace::ItemKind::Instruction &&
          function.lines.at(item.firstLine).text == "  " + text)
        return item.firstLine;
  }
  return {};
}

StepStatus stepStatusOf(const QJsonObject& line) {
  return {trace::StepNumber(line["step"].toInteger()), line["function"].toString(),
          named<StepStatus::Kind>(line["status"], statusWords), line["inputs"].toInteger(),
          line["obstacle"].toString()};
}

Verdict verdictOf(const QJsonObject& line) {
  Verdict verdict{.kind = named<Verdict::Kind>(line["verdict"], verdictWords),
                  .pass = line["pass"].toString(),
                  .function = line["function"].toString(),
                  .checked = line["checked"].toInteger(),
                  .unchecked = line["unchecked"].toInteger(),
                  .inputs = line["inputs"].toInteger(),
                  .summary = line["summary"].toString(),
                  .message = line["message"].toString().trimmed(),
                  .notes = line["notes"].toVariant().toStringList()};
  if (line["step"].isDouble())
    verdict.step = line["step"].toInteger();
  for (const QJsonValue obstacle : line["obstacles"].toArray())
    verdict.obstacles.push_back({obstacle["reason"].toString(), obstacle["steps"].toInteger()});
  if (const QJsonValue alive = line["alive"]; alive.isObject())
    verdict.alive = {alive["verdict"].toString(), alive["text"].toString().trimmed()};
  if (line["witness"].isObject())
    verdict.witness = witnessOf(line["witness"]);
  return verdict;
}

} // namespace irstep::ui
