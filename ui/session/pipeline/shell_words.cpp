#include "ui/session/pipeline/shell_words.h"

#include <QRegularExpression>

#include <utility>

namespace irstep::ui {
namespace {

class Splitter {
public:
  explicit Splitter(QString line) : line_(std::move(line)) {}

  std::optional<std::vector<Stage>> split() {
    while (next_ < line_.size())
      if (!take(line_[next_++]))
        return std::nullopt;
    endWord();
    std::erase_if(stages_, [](const Stage& stage) { return stage.words.isEmpty(); });
    return std::move(stages_);
  }

private:
  enum class Use { Argument, Input, Output, Other };

  bool take(QChar letter) {
    if (letter == '\'' || letter == '"')
      return takeQuoted(letter);
    if (letter == '\\' && next_ < line_.size()) {
      // A command copied from a terminal has its line breaks, or spaces in their place, escaped.
      if (const QChar escaped = line_[next_++]; escaped != '\n' && (word_ || !escaped.isSpace()))
        append(escaped);
    } else if (letter.isSpace()) {
      endWord();
    } else if (letter == '#' && !word_) {
      while (next_ < line_.size() && line_[next_] != '\n')
        ++next_;
    } else if (letter == '<' && word_ && !startsFileName()) {
      ++openAngles_;
      append(letter);
    } else if (openAngles_ > 0) {
      openAngles_ -= letter == '>' ? 1 : 0;
      append(letter);
    } else if (letter == '<') {
      endWord();
      use_ = Use::Input;
    } else if (letter == '>' || (letter == '&' && skip('>'))) {
      const bool isOfErrors = word_ == "2";
      if (word_ == "1" || word_ == "2")
        word_.reset();
      endWord();
      stages_.back().appends |= skip('>');
      use_ = skip('&') || isOfErrors ? Use::Other : Use::Output;
    } else if (letter == '|' || letter == '&' || letter == ';') {
      endWord();
      const bool doubled = skip(letter);
      stages_.push_back({.piped = letter == '|' && !doubled});
    } else {
      append(letter);
    }
    return true;
  }

  /// After `<`: no parameter of a pass starts so.
  [[nodiscard]] bool startsFileName() const {
    return next_ < line_.size() && (line_[next_].isSpace() || line_[next_] == '%');
  }

  bool takeQuoted(QChar quote) {
    if (!word_)
      word_.emplace();
    while (next_ < line_.size()) {
      const QChar letter = line_[next_++];
      if (letter == quote)
        return true;
      const bool escapes = quote == '"' && letter == '\\' && (skip('"') || skip('\\'));
      append(escapes ? line_[next_ - 1] : letter);
    }
    return false;
  }

  bool skip(QChar letter) {
    const bool found = next_ < line_.size() && line_[next_] == letter;
    next_ += found ? 1 : 0;
    return found;
  }

  void append(QChar letter) { (word_ ? *word_ : word_.emplace()) += letter; }

  void endWord() {
    if (!word_)
      return;
    if (use_ == Use::Argument)
      stages_.back().words << *word_;
    else if (use_ == Use::Input)
      stages_.back().standardInput = *word_;
    else if (use_ == Use::Output)
      stages_.back().standardOutput = *word_;
    word_.reset();
    use_ = Use::Argument;
    openAngles_ = 0;
  }

  QString line_;
  qsizetype next_ = 0;
  std::vector<Stage> stages_{1};
  std::optional<QString> word_;
  Use use_ = Use::Argument;
  int openAngles_ = 0;
};

QString quote(QString word) {
  static const QRegularExpression plain(R"(\A[\w@%+=:,./-]+\z)");
  static const QRegularExpression flag(R"(\A-[\w-]+=)");
  if (plain.match(word).hasMatch())
    return word;
  const QString name = flag.match(word).captured();
  return name + '\'' + word.remove(0, name.size()).replace('\'', R"('\'')") + '\'';
}

} // namespace

std::optional<std::vector<Stage>> splitStages(const QString& line) {
  return Splitter(line).split();
}

QString joinWords(const QStringList& words) {
  QStringList quoted;
  for (const QString& word : words)
    quoted << quote(word);
  return quoted.join(' ');
}

} // namespace irstep::ui
