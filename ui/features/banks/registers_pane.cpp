#include "ui/features/banks/registers_pane.h"

#include "core/diff/values.h"
#include "ui/base/theme/markup.h"
#include "ui/base/widgets.h"
#include "ui/features/banks/value_list.h"
#include "ui/session/view/registers.h"
#include "ui/session/view/shown_code.h"

#include <QRegularExpression>
#include <QScopedValueRollback>

namespace irstep::ui {
namespace {

using namespace markup;
using Color = Theme::Color;

std::shared_ptr<const ValueTable> tableOfText(const Registers* registers) {
  auto table = std::make_shared<ValueTable>();
  if (registers)
    for (const Registers::Register& each : registers->all())
      table->add(
          {toQString(each.name), each.line, toQString(each.type), toQString(each.bankOrClass)});
  return table;
}

QString lineLink(std::optional<std::uint32_t> line, const trace::Snapshot& snapshot,
                 const Theme& theme) {
  if (!line || *line >= snapshot.lines.size())
    return {};
  constexpr qsizetype longest = 110;
  QString text = toQString(snapshot.lines[*line].text).simplified().section(" :: (", 0, 0);
  if (text.size() > longest)
    text = text.left(longest) + u'…';
  return link(QString("line:%1").arg(*line), code(text.toHtmlEscaped(), theme), theme);
}

QString linkOfChain(const ValueFacts& value, const trace::Snapshot& snapshot, const Theme& theme) {
  const auto row = [&](std::optional<std::uint32_t> line, const QString& html) {
    return "<tr><td align='right' style='padding-right:8px'>" +
           tinted(line ? QString::number(*line + 1) : QString(), Color::Muted, theme) +
           "</td><td style='padding-bottom:2px'>" + lineLink(line, snapshot, theme) + html +
           "</td></tr>";
  };
  const QString lineBreak = value.line ? "<br>" : "";
  if (!value.cause)
    return row(value.line,
               lineBreak +
                   QObject::tr("LLVM takes %1 as divergent, but no link to a source was found.")
                       .arg(value.name.toHtmlEscaped()));
  const ValueFacts::Cause& cause = *value.cause;
  if (cause.kind == "operand" && value.line && !cause.value.isEmpty())
    return row(value.line,
               ' ' + tinted(QObject::tr("&nbsp;via&nbsp;%1").arg(cause.value.toHtmlEscaped()),
                            Color::Muted, theme));
  const QString mark = cause.kind == "source"    ? QObject::tr("<b>Source:</b> ")
                       : cause.kind == "caution" ? QObject::tr("<b>Cause:</b> ")
                                                 : QString();
  QString html = row(value.line, lineBreak + mark + cause.reason.toHtmlEscaped());
  if ((cause.kind == "branch" || cause.kind == "loop-exit") && cause.line)
    html += row(cause.line, ' ' + tinted(cause.kind == "branch" ? QObject::tr("(that branch)")
                                                                : QObject::tr("(that exit)"),
                                         Color::Muted, theme));
  return html;
}

QString chainPage(const std::vector<const ValueFacts*>& chain, const trace::Snapshot& snapshot,
                  const Theme& theme) {
  const ValueFacts& value = *chain.front();
  const QString name = value.name.toHtmlEscaped();
  if (value.uniformity == Uniformity::Uniform) {
    QString html = heading(QObject::tr("%1 is uniform").arg(name), 0) +
                   paragraph(lineLink(value.line, snapshot, theme)) +
                   paragraph(QObject::tr("It is the same in all lanes of a wave."));
    if (bankNamed(value.bank.toStdString()) == Bank::Vgpr)
      html += paragraph(tinted(QObject::tr("It is in a VGPR all the same. The decisions of the "
                                           "step that put it there may say why."),
                               Color::Muted, theme));
    return html;
  }
  // Rich text is slow to lay out, so a long chain shows its two ends.
  constexpr std::size_t eachEnd = 100;
  const bool isDivergent = value.uniformity == Uniformity::Divergent;
  QString html = heading(isDivergent ? QObject::tr("Why is %1 divergent?").arg(name)
                                     : QObject::tr("%1 is not known to be uniform").arg(name),
                         0);
  if (!isDivergent)
    html += paragraph(
        QObject::tr(
            "No source of divergence was found for it, so it may well be the same in all lanes."),
        2);
  // The end of a long chain is the answer, and would be out of sight.
  constexpr std::size_t fitsOnPage = 6;
  if (const auto& end = chain.back()->cause; end && chain.size() > fitsOnPage)
    html += paragraph(QObject::tr("In the end, %1").arg(end->reason.toHtmlEscaped()), 2);
  html += "<table cellspacing='0' style='margin-top:5px'>";
  for (std::size_t index = 0; index < chain.size(); ++index)
    if (index < eachEnd || index + eachEnd >= chain.size())
      html += linkOfChain(*chain[index], snapshot, theme);
    else if (index == eachEnd)
      html += "<tr><td></td><td>" + QObject::tr("%1 more links.").arg(chain.size() - 2 * eachEnd) +
              "</td></tr>";
  return html + "</table>";
}

} // namespace

RegistersPane::RegistersPane(Session& session, ShownCode& code, Theme& theme, QWidget* parent)
    : QWidget(parent), session_(session), code_(code), theme_(theme), title_(makeLabel("heading")),
      note_(makeText("muted")), list_(new ValueList(theme)), page_(new QTextBrowser),
      query_(session.recorder()), table_(tableOfText(nullptr)) {
  QWidget* bar = withName("registersHeader", makeRow("bar", {title_, note_}, note_));
  page_->setObjectName("chainPage");
  page_->setAccessibleName(tr("Why divergent?"));
  layOutListAndPage(*this, bar, list_, page_, 47);
  pause_.setSingleShot(true);
  pause_.setInterval(150);

  connect(&code, &ShownCode::shown, this, &RegistersPane::followDiff);
  connect(&session, &Session::finished, this, &RegistersPane::followDiff);
  connect(&code, &ShownCode::caretMoved, this, &RegistersPane::followCaret);
  connect(&pause_, &QTimer::timeout, this, &RegistersPane::refresh);
  connect(&query_, &UniformityQuery::answered, this, &RegistersPane::refresh);
  connect(&theme, &Theme::changed, this, &RegistersPane::showPage);
  connect(list_, &ValueList::chosen, this, [this](const QString& name) {
    followsCaret_ = false;
    current_ = name;
    goToLine(table_->find(name)->line);
    showPage();
  });
  connect(page_, &QTextBrowser::anchorClicked, this,
          [this](const QUrl& url) { goToLine(url.path().toUInt()); });
}

void RegistersPane::showEvent(QShowEvent* event) {
  QWidget::showEvent(event);
  followsCaret_ = true;
  refresh();
}

void RegistersPane::hideEvent(QHideEvent* event) {
  QWidget::hideEvent(event);
  pause_.stop();
  query_.cancel();
}

void RegistersPane::followDiff() {
  if (!isVisible())
    return;
  followsCaret_ = true;
  pause_.start();
  refresh();
}

void RegistersPane::followCaret() {
  if (steering_ || !isVisible())
    return;
  followsCaret_ = true;
  refresh();
}

void RegistersPane::explainCaret() {
  followCaret();
  page_->setFocus();
}

void RegistersPane::refresh() {
  const Comparison* comparison = code_.comparison();
  std::shared_ptr<const ValueTable> answer;
  if (comparison) {
    if (followsCaret_)
      side_ = code_.currentLine().value_or(SelectedLine{}).side;
    if (!comparison->showsCode(side_) ||
        comparison->snapshot(side_).language == trace::Language::Assembly)
      side_ = comparison->showsCode(opposite(side_)) ? opposite(side_) : side_;
    const auto& revision = comparison->on(side_).revision;
    if (whyUnknown().isEmpty() && revision && !pause_.isActive())
      answer = query_.ask(session_.shownRecording(), {comparison->position.unit, *revision});
  }
  const Comparison::Half half = comparison ? comparison->on(side_) : Comparison::Half();
  const bool sameState = std::exchange(snapshot_, half.snapshot) == half.snapshot;
  if (!sameState) {
    answer_.reset();
    table_ = tableOfText(half.registers.get());
  }
  if (answer)
    answer_ = answer;
  if (answer_ && answer_->problem.isEmpty())
    table_ = answer_;
  list_->setTable(table_, half.registers != nullptr);
  list_->setVisible(!table_->values.empty() || (!answer_ && isBusy()));
  title_->setText(side_ == Side::After || !comparison || comparison->isSubstitute
                      ? half.role + ' ' + half.title
                      : tr("Left pane, after %1").arg(half.title));
  if (const QString why = whyUnknown(); !why.isEmpty())
    note_->setText(why);
  else if (!answer_)
    note_->setText(tr("Replaying the run to find the uniformity…"));
  else if (!answer_->problem.isEmpty())
    note_->setText(tr("No uniformity: %1.").arg(answer_->problem));
  else
    note_->setText(tr("Uniformity builds on LLVM’s analysis; the causes are ours."));
  select(followsCaret_ ? valueAtCaret() : current_);
}

QString RegistersPane::whyUnknown() const {
  const Comparison* comparison = code_.comparison();
  if (!comparison || comparison->position.unit == trace::UnitId::Globals)
    return tr("Choose a function.");
  if (!comparison->showsCode(side_))
    return tr("The function does not exist here.");
  if (comparison->snapshot(side_).language == trace::Language::Assembly)
    return tr("Assembly has no values to list. Go to an earlier step.");
  if (!session_.canReplay())
    return session_.whyUnavailable(tr("Uniformity"));
  if (comparison->isSubstitute)
    return tr("Uniformity is known for steps only. Press Esc to go back to the step.");
  if (session_.isBusy() || session_.shownRecording().trace != session_.selection().trace())
    return tr("Uniformity follows when the run has ended.");
  return {};
}

QString RegistersPane::valueAtCaret() const {
  const auto line = code_.comparison() ? code_.currentLine() : std::nullopt;
  if (!line || line->side != side_ || !snapshot_)
    return {};
  if (const auto value = diff::valueAt(*snapshot_, line->line, code_.currentColumn());
      value && table_->find(toQString(value->name)))
    return toQString(value->name);
  // What the line defines comes first in it. A store or a branch is asked about for its operands.
  static const QRegularExpression irName(R"(%("[^"]*"|[-\w$.]+))");
  static const QRegularExpression mirName(R"(%\w+)");
  const QString text = toQString(snapshot_->lines[line->line].text);
  const ValueFacts* best = nullptr;
  for (const QRegularExpressionMatch& match :
       (snapshot_->language == trace::Language::Ir ? irName : mirName).globalMatch(text))
    if (const ValueFacts* value = table_->find(match.captured());
        value && (!best || (best->line != line->line && value->uniformity > best->uniformity)))
      best = value;
  return best ? best->name : QString();
}

void RegistersPane::select(const QString& name) {
  current_ = name;
  list_->setCurrent(name);
  showPage();
}

void RegistersPane::showPage() {
  const std::vector<const ValueFacts*> chain = table_->chainFrom(current_);
  QString html;
  if (!chain.empty() && chain.front()->uniformity)
    html = chainPage(chain, *snapshot_, theme_);
  else if (table_ == answer_)
    html =
        tinted(tr("Choose a row, or a value in the code, to see whether it is divergent, and why."),
               Color::Muted, theme_);
  // Setting it anew would lose the place on the page.
  if (page_->property("shownHtml") != html) {
    page_->setProperty("shownHtml", html);
    page_->setHtml(html);
  }
  if (!isVisible() || !code_.comparison())
    return;
  std::vector<SelectedLine> lines;
  for (const ValueFacts* value : chain)
    for (const auto line : {value->line, value->cause ? value->cause->line : std::nullopt})
      if (line && *line < snapshot_->lines.size())
        lines.push_back({side_, *line});
  code_.setJoinedLines(lines);
}

void RegistersPane::goToLine(std::optional<std::uint32_t> line) {
  const QScopedValueRollback guard(steering_, true);
  followsCaret_ = false;
  if (line)
    code_.goToLine(SelectedLine{side_, *line});
  showPage();
}

} // namespace irstep::ui
