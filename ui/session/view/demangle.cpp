#include "ui/session/view/demangle.h"

#include <QRegularExpression>

#include <cxxabi.h>

#include <memory>

namespace irstep::ui {
namespace {

/// Rust fits its paths into C++'s scheme with escapes, and ends them in a hash.
QString tidyRust(QString name) {
  static const QRegularExpression hash("::h[0-9a-f]{16}$");
  static const QRegularExpression code(R"(\$u([0-9a-f]{2,4})\$)");
  static const QRegularExpression leadingEscape(R"((^|::)_(?=\$))");
  static const std::pair<const char*, const char*> escapes[] = {
      {"..", "::"},  {"$LT$", "<"}, {"$GT$", ">"}, {"$LP$", "("}, {"$RP$", ")"},
      {"$RF$", "&"}, {"$BP$", "*"}, {"$SP$", "@"}, {"$C$", ","}};
  if (!name.contains(hash))
    return name;
  name.remove(hash).replace(leadingEscape, "\\1");
  for (const auto& [escape, text] : escapes)
    name.replace(escape, text);
  for (auto match = code.match(name); match.hasMatch(); match = code.match(name))
    name.replace(match.captured(), QChar(match.captured(1).toUShort(nullptr, 16)));
  return name;
}

} // namespace

QString demangle(const std::string& symbol) {
  // Without this test a function named `f` would be shown as `float`.
  if (!symbol.starts_with("_Z"))
    return QString::fromStdString(symbol);
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return name ? tidyRust(QString::fromUtf8(name.get())) : QString::fromStdString(symbol);
}

QString briefName(const QString& name) {
  // Rust's `<Type as Trait>` and a lambda's `{…}` follow no identifier, so they stay.
  static const QRegularExpression arguments(R"((?<=[\w\]])(?<!operator)(<(?:[^<>]++|(?1))*>))");
  static const QRegularExpression parameters(R"((\((?:[^()]++|(?1))*\))( const| volatile| &&?)*$)");
  static const QRegularExpression returnType(
      R"(^(?:[\w:*&]|<…>| )*?(?<!operator) (?=(?:[\w:~]|<…>)+$))");
  QString brief = QString(name).replace(arguments, "<…>");
  return brief.contains(parameters) ? brief.remove(parameters).remove(returnType) : brief;
}

} // namespace irstep::ui
