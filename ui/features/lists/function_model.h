#pragma once

#include "ui/base/lists/row_model.h"
#include "ui/session/view/selection.h"

namespace irstep::ui {

/// The units of a trace, by `UnitId`. The filter looks at the symbol and its demangled form.
/// A library's function is listed only if it is selected, failed, or is asked for.
class FunctionModel : public RowModel {
public:
  explicit FunctionModel(const Selection& selection) : selection_(selection) {}

  /// Catches up with the selection.
  void update(bool showLibrary);
  /// Whether listed or not.
  [[nodiscard]] int libraryCount() const { return libraryCount_; }
  [[nodiscard]] ListRow rowFor(std::uint32_t id) const override;

private:
  void refilter() override;
  [[nodiscard]] const QString& titleOf(std::uint32_t id) const;

  const Selection& selection_;
  std::shared_ptr<const trace::Trace> trace_;
  bool showLibrary_ = false;
  int libraryCount_ = 0;
  /// By symbol. Names are demangled only when they are first shown or filtered.
  mutable std::unordered_map<std::string, QString> titles_;
};

} // namespace irstep::ui
