#pragma once

#include "core/diff/history.h"
#include "ui/base/jobs.h"
#include "ui/base/lists/row_model.h"
#include "ui/session/view/navigation.h"
#include "ui/session/view/selection.h"

namespace irstep::ui {

/// The steps of the selected unit, by number. The lines that each added and removed are counted
/// off the UI thread, and appear when they are known.
class PassModel : public RowModel {
public:
  explicit PassModel(const Selection& selection, QObject* parent = nullptr);

  /// Catches up with the selection. `sameRun` tells that its trace has at most grown.
  void update(bool sameRun);
  /// Off at first. The selected step and the one it is compared against are shown regardless.
  void setShowUnchanged(bool show);
  /// Has the last word on each row.
  void setMarker(std::function<void(Position, ListRow&)> marker);

  [[nodiscard]] ListRow rowFor(std::uint32_t id) const override;
  [[nodiscard]] QString widestNumber() const override;
  /// Of the unit, the input aside, whether shown or not.
  [[nodiscard]] std::size_t passCount() const;
  [[nodiscard]] std::size_t changeCount() const;
  [[nodiscard]] bool isCounting() const { return jobs_.isBusy(); }

private:
  void refilter() override;
  void count();
  void addBadges(ListRow& row, trace::StepNumber step) const;

  const Selection& selection_;
  std::shared_ptr<const trace::Trace> trace_;
  trace::UnitId unit_ = trace::UnitId::Globals;
  bool hideDebug_ = false;
  bool showUnchanged_ = false;
  std::vector<trace::StepNumber> steps_;
  std::unordered_map<trace::StepNumber, diff::Counts> counts_;
  trace::StepNumber firstUncounted_ = 1;
  std::function<void(Position, ListRow&)> marker_;
  Jobs jobs_;
};

} // namespace irstep::ui
