#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>
#include <QObject>

#include <memory>
#include <vector>

namespace irstep::ui {

/// The colours, fonts and icons of the window. The colours are in resources/themes.
///
/// The style sheet knows these values of a widget's `role` property. QLabel: `muted`, `error`,
/// `title`, `heading`. QFrame: `bar`, `note`, `error`, `page`, `card`. Buttons: `primary`, `link`.
class Theme : public QObject {
  Q_OBJECT

public:
  enum class Mode { Light, Dark };

  enum class Color {
    Window,
    /// Behind code and lists.
    Surface,
    /// Behind menus, buttons and cards.
    Raised,
    Hover,
    Border,
    Text,
    Muted,
    Faint,
    Accent,
    OnAccent,
    Selection,
    Error,
    ErrorSurface,
    Warning,
    Success,
    /// Blue against orange, which all common kinds of colour blindness keep apart.
    Added,
    AddedSurface,
    AddedToken,
    Removed,
    RemovedSurface,
    RemovedToken,
    Changed,
    ChangedSurface,
    Moved,
    MovedSurface,
    Match,
    SyntaxKeyword,
    SyntaxOpcode,
    SyntaxType,
    SyntaxGlobal,
    SyntaxNumber,
    SyntaxString,
    SyntaxLabel,
    SyntaxMetadata,
    SyntaxComment,
    /// Register banks. Each also has a style of type, so that none rests on colour alone.
    BankScalar,
    BankVector,
    BankMask,
    BankAccumulator,
  };
  Q_ENUM(Color)

  /// Styles the whole application, now and whenever the mode changes.
  explicit Theme(Mode mode = Mode::Light, QObject* parent = nullptr);

  [[nodiscard]] Mode mode() const { return mode_; }
  void setMode(Mode mode);

  [[nodiscard]] QColor color(Color name) const { return colors_->at(std::size_t(name)); }
  [[nodiscard]] QFont uiFont() const;
  [[nodiscard]] QFont codeFont() const;

  /// An icon of resources/icons/bootstrap.txt. It is sharp at any scale and follows the mode.
  [[nodiscard]] QIcon icon(const QString& name, Color tint = Color::Muted) const;

  /// In points, added to the size of all code.
  [[nodiscard]] int zoom() const { return zoom_; }
  void setZoom(int points);

signals:
  void changed();
  void zoomChanged(int points);

private:
  void apply();

  Mode mode_;
  int zoom_ = 0;
  /// Shared with the icons, which may outlive the theme.
  std::shared_ptr<std::vector<QColor>> colors_ = std::make_shared<std::vector<QColor>>();
};

} // namespace irstep::ui
