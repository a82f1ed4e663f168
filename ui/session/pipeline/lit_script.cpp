#include "ui/session/pipeline/lit_script.h"

#include <QHash>
#include <QObject>
#include <QRegularExpression>

namespace irstep::ui {
namespace {

constexpr int deepestNesting = 32;
constexpr qsizetype longestCondition = 1000;
/// In characters that substitutions may add.
constexpr qsizetype growthOfLine = qsizetype(1) << 16;
constexpr qsizetype growthOfTest = qsizetype(1) << 22;
/// Stands for `%%` while substitutions are made.
constexpr QChar percent(0xFFFF);

/// Ends the reading of one line.
struct Problem {
  QString clause;
};

/// Of the features that LLVM's suite defines, those that this installation is known to have.
const QStringList features =
    QString(IRSTEP_LLVM_FEATURES " system-linux default_triple object-emission native shell "
                                 "target=" IRSTEP_LLVM_TRIPLE " host=" IRSTEP_LLVM_TRIPLE " true")
        .split(' ');

/// `!`, `&&`, `||` and brackets, over names of features in which `{{…}}` is a pattern.
class Condition {
public:
  static bool holds(const QString& text) {
    static const QRegularExpression token(R"(&&|\|\||(?:[-+=.\w]|\{\{.+?\}\})++|\S)");
    expect(text.size() <= longestCondition);
    Condition condition;
    for (const QRegularExpressionMatch& match : token.globalMatch(text))
      condition.tokens_ << match.captured();
    const bool result = condition.any(0);
    expect(condition.tokens_.isEmpty());
    return result;
  }

private:
  static void expect(bool isRight) {
    if (!isRight)
      throw Problem{QObject::tr("the condition of its %if is malformed")};
  }

  bool take(const char* token) {
    const bool found = tokens_.value(0) == token;
    if (found)
      tokens_.removeFirst();
    return found;
  }

  bool any(int depth) {
    bool result = all(depth);
    while (take("||"))
      result = all(depth) || result;
    return result;
  }

  bool all(int depth) {
    bool result = operand(depth);
    while (take("&&"))
      result = operand(depth) && result;
    return result;
  }

  bool operand(int depth) {
    expect(!tokens_.isEmpty() && depth < deepestNesting);
    if (take("!"))
      return !operand(depth + 1);
    if (take("(")) {
      const bool result = any(depth + 1);
      expect(take(")"));
      return result;
    }
    static const QRegularExpression piece(R"(\{\{(.+?)\}\}|.)");
    QString pattern;
    for (const QRegularExpressionMatch& match : piece.globalMatch(tokens_.takeFirst()))
      pattern += match.hasCaptured(1) ? "(?:" + match.captured(1) + ')'
                                      : QRegularExpression::escape(match.captured());
    const QRegularExpression feature(QRegularExpression::anchoredPattern(pattern));
    expect(feature.isValid());
    return features.indexOf(feature) >= 0;
  }

  QStringList tokens_;
};

/// Keeps of each `%if … %{ … %} %else %{ … %}` the branch that holds. `unmet` gets the first
/// condition that does not.
QString withBranchesChosen(const QString& line, QString& unmet) {
  static const QRegularExpression mark(R"(%if ((?:(?!%[{i]).)*+)(%\{)?|%\}(\s*%else\s*%\{)?)");
  struct Branch {
    bool isReached;
    bool holds;
  };
  std::vector<Branch> open;
  const auto isKept = [&] { return open.empty() || (open.back().isReached && open.back().holds); };
  const Problem malformed{QObject::tr("its %if lacks a %{ or a %}")};
  QString result;
  qsizetype done = 0;
  for (const QRegularExpressionMatch& match : mark.globalMatch(line)) {
    if (isKept())
      result += line.sliced(done, match.capturedStart() - done);
    done = match.capturedEnd();
    if (match.hasCaptured(2)) {
      open.push_back({isKept(), Condition::holds(match.captured(1))});
      if (!open.back().holds && unmet.isEmpty())
        unmet = match.captured(1).trimmed();
    } else if (match.capturedView().startsWith(u"%if") || open.empty()) {
      throw Problem(malformed);
    } else if (match.hasCaptured(3)) {
      open.back().holds = !open.back().holds;
    } else {
      open.pop_back();
    }
  }
  if (!open.empty())
    throw Problem(malformed);
  return result + line.sliced(done);
}

class Substitutions {
public:
  explicit Substitutions(qsizetype sizeOfTest) : allowance_(growthOfTest + sizeOfTest) {}

  /// From the text after `DEFINE:` or `REDEFINE:`.
  void define(const QString& definition) {
    values_[definition.section('=', 0, 0).trimmed()] = definition.section('=', 1).trimmed();
  }

  /// Throws `Problem`.
  QString expand(QString line) {
    static const QRegularExpression name(R"(%\{[\w:/-]+\}|%/?\w+)");
    qsizetype growth = 0;
    QString unmet;
    for (int depth = 0; depth < deepestNesting; ++depth) {
      const QString before = withBranchesChosen(line.replace("%%", percent), unmet);
      line.clear();
      qsizetype done = 0;
      for (const QRegularExpressionMatch& match : name.globalMatch(before)) {
        const auto value = values_.constFind(match.captured());
        if (value == values_.cend())
          continue;
        growth += value->size();
        allowance_ -= value->size();
        if (growth > growthOfLine || allowance_ < 0)
          throw Problem{QObject::tr("its definitions expand to too much text")};
        line += before.sliced(done, match.capturedStart() - done) + *value;
        done = match.capturedEnd();
      }
      line += before.sliced(done);
      if (done != 0)
        continue;
      if (line.trimmed().isEmpty() && !unmet.isEmpty())
        throw Problem{QObject::tr("its condition “%1” does not hold here").arg(unmet)};
      return line.replace(percent, '%');
    }
    throw Problem{QObject::tr("its definitions refer to themselves")};
  }

private:
  // %llc_dwarf adds a triple only on hosts whose own has no DWARF.
  QHash<QString, QString> values_{
      {"%llc_dwarf", "llc"}, {"%itanium_abi_triple", IRSTEP_LLVM_TRIPLE},
      {"%/s", "%s"},         {"%/t", "%t"},
      {"%/S", "%S"},         {"%p", "%S"},
      {"%/p", "%S"},         {"%{s:real}", "%s"},
      {"%{/s:real}", "%s"},  {"%{S:real}", "%S"},
      {"%{/S:real}", "%S"}};
  qsizetype allowance_;
};

} // namespace

std::vector<ScriptLine> litScript(const QString& text) {
  // lit takes a keyword anywhere. One in a string of the program does not make the file a test.
  static const QRegularExpression directive(
      R"(^(?:[^";#/\n]*+[;#/].*?|[ \t*]*+)(RUN:|DEFINE:|REDEFINE:|END\.(?=[ \t\r]*$))(.*)$)",
      QRegularExpression::MultilineOption);
  std::vector<ScriptLine> script;
  Substitutions substitutions(text.size());
  int number = 1;
  qsizetype counted = 0;
  // A directive that ends with a backslash goes on in the next of its kind.
  QString keyword;
  ScriptLine pending;
  const auto abandon = [&] {
    if (keyword == "RUN:")
      script.push_back({pending.number, {}, QObject::tr("nothing continues it after its \\")});
    keyword.clear();
  };
  for (const QRegularExpressionMatch& match : directive.globalMatch(text)) {
    number += int(QStringView(text).sliced(counted, match.capturedStart() - counted).count('\n'));
    counted = match.capturedStart();
    if (match.captured(1) == "END.")
      break;
    if (match.captured(1) != keyword) {
      abandon();
      keyword = match.captured(1);
      pending = {number};
    }
    pending.text += match.captured(2).trimmed();
    if (pending.text.endsWith('\\')) {
      pending.text.back() = ' ';
    } else if (std::exchange(keyword, {}) != "RUN:") {
      substitutions.define(pending.text);
    } else if (!pending.text.isEmpty()) {
      try {
        script.push_back({pending.number, substitutions.expand(pending.text)});
      } catch (const Problem& problem) {
        script.push_back({pending.number, {}, problem.clause});
      }
    }
  }
  abandon();
  return script;
}

} // namespace irstep::ui
