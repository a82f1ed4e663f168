#pragma once

#include "core/trace/trace.h"
#include "ui/base/lists/row_model.h"

namespace irstep::ui {

/// The units of a trace, by `UnitId`. The filter looks at the symbol and its demangled form.
class FunctionModel : public RowModel {
public:
  using RowModel::RowModel;

  void setTrace(std::shared_ptr<const trace::Trace> trace);
  [[nodiscard]] ListRow rowFor(std::uint32_t id) const override;

private:
  void refilter() override;
  [[nodiscard]] const QString& titleOf(std::uint32_t id) const;

  std::shared_ptr<const trace::Trace> trace_;
  /// By symbol. Names are demangled only when they are first shown or filtered.
  mutable std::unordered_map<std::string, QString> titles_;
};

} // namespace irstep::ui
