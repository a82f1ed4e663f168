#include "ui/base/theme/theme.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QJsonDocument>
#include <QJsonObject>
#include <QMetaEnum>
#include <QPainter>
#include <QPixmapCache>
#include <QRegularExpression>
#include <QStyleFactory>
#include <QSvgRenderer>

namespace irstep::ui {
namespace {

using Color = Theme::Color;

QByteArray resource(const QString& path) {
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly))
    qFatal("The resource %s is not compiled in.", qPrintable(path));
  return file.readAll();
}

class TintedIcon : public QIconEngine {
public:
  TintedIcon(QString name, Color tint, std::shared_ptr<const std::vector<QColor>> colors)
      : name_(std::move(name)), tint_(tint), colors_(std::move(colors)) {}

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
    const int side = std::min(rect.width(), rect.height());
    QRect square(0, 0, side, side);
    square.moveCenter(rect.center());
    const qreal scale = painter->device()->devicePixelRatioF();
    painter->drawPixmap(square, pixmap(square.size() * scale, mode, state));
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
    const QString color =
        colors_->at(std::size_t(mode == QIcon::Disabled ? Color::Faint : tint_)).name();
    const int side = std::min(size.width(), size.height());
    const QString key = name_ + color + '/' + QString::number(side);
    QPixmap result;
    if (side <= 0 || QPixmapCache::find(key, &result))
      return result;
    result = QPixmap(side, side);
    result.fill(Qt::transparent);
    QPainter painter(&result);
    QSvgRenderer(
        resource(":/bootstrap/" + name_ + ".svg").replace("currentColor", color.toLatin1()))
        .render(&painter);
    painter.end();
    QPixmapCache::insert(key, result);
    return result;
  }

  [[nodiscard]] QIconEngine* clone() const override { return new TintedIcon(*this); }

private:
  QString name_;

  Color tint_;
  std::shared_ptr<const std::vector<QColor>> colors_;
};

QPalette paletteOf(const Theme& theme) {
  constexpr std::pair<QPalette::ColorRole, Color> roles[] = {
      {QPalette::Window, Color::Window},       {QPalette::WindowText, Color::Text},
      {QPalette::Base, Color::Surface},        {QPalette::AlternateBase, Color::Window},
      {QPalette::Text, Color::Text},           {QPalette::PlaceholderText, Color::Muted},
      {QPalette::Button, Color::Raised},       {QPalette::ButtonText, Color::Text},
      {QPalette::Highlight, Color::Selection}, {QPalette::HighlightedText, Color::Text},
      {QPalette::ToolTipBase, Color::Raised},  {QPalette::ToolTipText, Color::Text},
      {QPalette::Link, Color::Accent},         {QPalette::LinkVisited, Color::Accent},
      {QPalette::Light, Color::Raised},        {QPalette::Midlight, Color::Hover},
      {QPalette::Mid, Color::Border},          {QPalette::Dark, Color::Border},
      {QPalette::Shadow, Color::Border},       {QPalette::BrightText, Color::Error}};
  QPalette palette;
  for (const auto& [role, color] : roles)
    palette.setColor(role, theme.color(color));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText})
    palette.setColor(QPalette::Disabled, role, theme.color(Color::Faint));
  return palette;
}

} // namespace

Theme::Theme(Mode mode, QObject* parent) : QObject(parent), mode_(mode) {
  if (qApp->styleSheet().isEmpty())
    QApplication::setStyle(QStyleFactory::create("Fusion"));
  QApplication::setFont(uiFont());
  apply();
}

void Theme::setMode(Mode mode) {
  if (std::exchange(mode_, mode) == mode)
    return;
  apply();
  emit changed();
}

QFont Theme::uiFont() const {
  QFont font("Inter");
  font.setStyleHint(QFont::SansSerif);
  font.setPointSizeF(9.75);
  // Inter would make arrows of `->` in names, and its tables are slow to apply.
  font.setStyleStrategy(QFont::PreferNoShaping);
  return font;
}

QFont Theme::codeFont() const {
  // Scintilla cannot switch ligatures off. A font that has them shows signs that LLVM never
  // printed, and takes far longer to draw.
  QFont font("DejaVu Sans Mono", 10);
  font.setStyleHint(QFont::Monospace, QFont::PreferNoShaping);

  return font;
}

QIcon Theme::icon(const QString& name, Color tint) const {
  return QIcon(new TintedIcon(name, tint, colors_));
}

void Theme::setZoom(int points) {
  points = std::clamp(points, -4, 20);
  if (std::exchange(zoom_, points) != points)
    emit zoomChanged(points);
}

void Theme::apply() {
  const QJsonObject values =
      QJsonDocument::fromJson(
          resource(mode_ == Mode::Dark ? ":/themes/dark.json" : ":/themes/light.json"))
          .object();
  QString sheet = QString::fromUtf8(resource(":/themes/style.qss"));
  const QMetaEnum names = QMetaEnum::fromType<Color>();
  colors_->clear();
  for (int index = 0; index < names.keyCount(); ++index) {
    QString name = names.key(index);
    name[0] = name[0].toLower();
    const QString value = values[name].toString();
    colors_->emplace_back(value);
    sheet.replace(QRegularExpression("\\$" + name + "\\b"), value);
  }
  QApplication::setPalette(paletteOf(*this));
  qApp->setStyleSheet(sheet);
}

} // namespace irstep::ui
