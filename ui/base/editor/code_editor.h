#pragma once

#include "core/text/language.h"
#include "ui/base/theme/theme.h"

#include <Qsci/qsciscintilla.h>

namespace irstep::ui {

enum class Bank : std::uint8_t;

/// An editor in the theme's colours, with line numbers. It colours only the lines in view.
/// `Language::Mir` also suits a whole .mir file, with its YAML and its IR.
class CodeEditor : public QsciScintilla {
  Q_OBJECT

public:
  explicit CodeEditor(Theme& theme, QWidget* parent = nullptr);

  [[nodiscard]] text::Language language() const { return language_; }
  void setLanguage(text::Language language);

  /// The theme's, which Ctrl and the wheel change.
  [[nodiscard]] int zoom() const;

  /// Marks a place, counted from 1 and in bytes as LLVM does, and shows the message below it.
  void showError(int line, int column, const QString& message);
  /// Only marks it: neither the caret nor any line moves. Gives its position.
  long markError(int line, int column);
  void clearError();

  /// Selects some bytes of the text, and scrolls so that they are seen with what is around them.
  void selectAndShow(long position, long length);

  /// Marks every match in view, and from now on.
  void highlightMatches(const QString& text, bool matchCase);

  /// Valid until the text changes.
  [[nodiscard]] std::string_view allBytes() const;

  /// What hovering over a point of the viewport shows, as plain text.
  [[nodiscard]] virtual QString hoverText(QPoint point) const;

protected:
  // Indicators 10 to 19 and markers 0 to 19 are left to subclasses.

  static constexpr int matchIndicator = 20;

  /// A style for each byte.
  [[nodiscard]] std::string stylesOf(std::string_view line) const;
  void setStyles(int line, std::string_view styles);
  /// Where each match of `highlightMatches` begins and ends.
  [[nodiscard]] std::vector<std::pair<std::uint32_t, std::uint32_t>>
  matchesOf(std::string_view line) const;
  /// Restyles some bytes of a line that `decorate` has been at.
  void styleAs(Bank bank, int line, std::size_t begin, std::size_t length);

  [[nodiscard]] Theme& theme() const { return theme_; }
  // QScintilla's overloads of SendScintilla are ambiguous for most integer types.
  long send(unsigned message, long first = 0, long second = 0) const;
  long send(unsigned message, long first, const char* second) const;
  [[nodiscard]] long scintillaColor(Theme::Color name) const;
  /// Without its end of line. Valid until the text changes.
  [[nodiscard]] std::string_view lineBytes(int line) const;
  void fillIndicator(int indicator, int line, std::size_t begin, std::size_t length);
  void clearIndicator(int indicator, int line);
  void defineBox(int indicator, Theme::Color color, int fillAlpha, int outlineAlpha);
  void defineLineColor(int marker, Theme::Color color);

  /// The horizontal offset at which some bytes are in view: none if that will do.
  [[nodiscard]] int offsetToShow(long position, long length) const;

  virtual void applyTheme();
  virtual void updateMargins();
  /// Gives a line its styles and indicators, just before it is first painted.
  virtual void decorate(int line);
  /// What the glossary says of the word at that byte of a line; empty if nothing.
  [[nodiscard]] virtual QString explanationAt(int line, std::size_t column) const;
  /// Has every line decorated anew when it is next painted.
  void redecorate();
  void decorateLinesInView();

  bool viewportEvent(QEvent* event) override;
  void changeEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

private:
  /// A .mir file opens with a module in IR.
  [[nodiscard]] text::Language languageAt(int line) const;

  Theme& theme_;
  text::Language language_ = text::Language::Ir;
  std::vector<bool> decorated_;
  QByteArray match_;
  bool matchCase_ = false;
  int wheelRest_ = 0;
};

} // namespace irstep::ui
