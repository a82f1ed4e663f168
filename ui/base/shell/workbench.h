#pragma once

#include "ui/base/shell/tabs.h"

#include <QSplitter>

class QBoxLayout;

namespace irstep::ui {

/// The places that features put their widgets in:
///
///     top bars
///     side panel | lists     | tabs of the pages, tools
///                |           | bars
///                |           | page
///                | list note | panes
///
/// The first page is the one that the others give way to. While no file is open, the start page
/// stands in for all below the top bars.
class Workbench : public QWidget {
  Q_OBJECT

public:
  explicit Workbench(Theme& theme);

  void addTopBar(QWidget* bar);
  void setStartPage(QWidget* page);
  /// It shows and hides itself.
  void addSidePanel(QWidget* panel);
  /// The last one has the keyboard when nothing else asks for it.
  void addList(QWidget* list);
  void addListNote(QWidget* note);
  /// Above the page. It shows and hides itself.
  void addBar(QWidget* bar);
  void addPage(QWidget* page, Tab tab);
  void addPane(QWidget* pane, Tab tab);
  void addTool(QWidget* tool, Qt::Edge side);
  /// A button, there while `applies` holds.
  QWidget* addTool(QAction* action, Qt::Edge side, Condition applies = {});

  /// A page or a pane.
  void bringUp(const QString& name);
  /// The same, and gives it the keyboard.
  void focus(const QString& name);
  /// Puts a pane in front, unless the user is at work in the one that is.
  void offer(const QString& name);
  /// Leaves a page that does not show the selected step.
  void showStep();
  [[nodiscard]] Tabs& pages() const { return *pages_; }
  [[nodiscard]] Tabs& panes() const { return *panes_; }

  void setOpen(bool open);
  void focusLists();
  [[nodiscard]] bool areListsShown() const { return !left_->isHidden(); }
  void setListsShown(bool shown) { left_->setVisible(shown); }
  [[nodiscard]] bool arePanesShown() const { return !lower_->isHidden(); }
  void setPanesShown(bool shown);
  void setSidePanelWidth(QWidget* panel, int width);
  /// Asks again which tabs and tools apply.
  void refresh();

  void saveLayout(QSettings& settings);
  void restoreLayout(const QSettings& settings);

signals:
  void panesShownChanged(bool shown);

protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

private:
  void lendPanes(bool lend);
  void fitPanes();

  QStackedWidget* screens_ = new QStackedWidget;
  QBoxLayout* top_;
  QSplitter* desk_ = new QSplitter;
  QSplitter* sides_ = new QSplitter;
  QWidget* left_ = new QWidget;
  QSplitter* lists_ = new QSplitter(Qt::Vertical);
  QSplitter* right_ = new QSplitter(Qt::Vertical);
  QBoxLayout* centre_;
  QBoxLayout* tools_;
  QWidget* lower_ = new QWidget;
  Tabs* pages_ = new Tabs;
  Tabs* panes_ = new Tabs;
  int leftTools_ = 0;
  std::vector<std::pair<QWidget*, Condition>> conditions_;
  /// The height that the user gave the panes. Until then they get what the code can spare.
  std::optional<int> paneHeight_;
  bool arePanesLent_ = false;
};

} // namespace irstep::ui
