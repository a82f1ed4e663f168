#include "ui/features/lessons/prose.h"

#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocument>
#include <QUrl>

#include <ranges>

namespace irstep::ui {
namespace {

bool isCode(const QTextBlock& block) {
  return block.isValid() && (block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage) ||
                             block.blockFormat().hasProperty(QTextFormat::BlockCodeFence));
}

QTextCharFormat restyled(QTextCharFormat format, bool inCode, const QFont& font,
                         const Theme& theme) {
  if (inCode || format.fontFixedPitch() || format.hasProperty(QTextFormat::FontFamilies)) {
    format.setFontFamilies({theme.codeFont().family()});
    format.setFontPointSize(font.pointSizeF() * 0.9);
    if (!inCode)
      format.setForeground(theme.color(Theme::Color::SyntaxOpcode));
  }
  if (!format.isAnchor())
    return format;
  if (QStringList{"http", "https"}.contains(QUrl(format.anchorHref()).scheme())) {
    format.setForeground(theme.color(Theme::Color::Accent));
  } else {
    format.setAnchor(false);
    format.clearProperty(QTextFormat::AnchorHref);
    format.clearForeground();
  }
  return format;
}

void restyleText(const QTextBlock& block, const QFont& font, const Theme& theme) {
  // From the end, since replacing an image moves what follows it.
  const QList<QTextLayout::FormatRange> ranges = block.textFormats();
  for (const QTextLayout::FormatRange& range : ranges | std::views::reverse) {
    QTextCursor cursor(block);
    cursor.setPosition(block.position() + range.start);
    cursor.setPosition(cursor.position() + range.length, QTextCursor::KeepAnchor);
    if (range.format.isImageFormat())
      cursor.insertText(QObject::tr("[image: %1]").arg(range.format.toImageFormat().name()), {});
    else
      cursor.setCharFormat(restyled(range.format, isCode(block), font, theme));
  }
}

} // namespace

QString richTextOf(const QString& markdown, const QFont& font, const Theme& theme) {
  QTextDocument document;
  document.setDefaultFont(font);
  document.setMarkdown(markdown,
                       QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                           QTextDocument::MarkdownNoHTML);
  const qreal gap = font.pointSizeF() * 0.8;
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    restyleText(block, font, theme);
    QTextCursor cursor(block);
    QTextBlockFormat format = block.blockFormat();
    const bool goesOn = (isCode(block) && isCode(block.previous())) || cursor.currentTable();
    format.setTopMargin(block == document.begin() || goesOn ? 0 : block.textList() ? gap / 2 : gap);
    format.setBottomMargin(0);
    format.setNonBreakableLines(false);
    if (isCode(block))
      format.setBackground(theme.color(Theme::Color::Window));
    else
      format.setLineHeight(110, QTextBlockFormat::ProportionalHeight);
    cursor.setBlockFormat(format);
  }
  // A label would indent each level of a list by 40 pixels.
  return document.toHtml().replace("-qt-list-indent: 1;", "-qt-list-indent: 0; margin-left: 18px;");
}

} // namespace irstep::ui
