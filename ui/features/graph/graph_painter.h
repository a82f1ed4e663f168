#pragma once

#include "ui/base/theme/theme.h"
#include "ui/features/graph/scene.h"

class QPainter;

namespace irstep::ui {

/// A copy of what the theme says, for use on any thread.
class GraphLook {
public:
  explicit GraphLook(const Theme& theme);

  [[nodiscard]] QColor operator[](Theme::Color name) const { return colors_.at(std::size_t(name)); }

  QFont code;
  QFont text;

private:
  std::vector<QColor> colors_;
};

/// What is painted over a drawing, and changes without a new layout.
struct GraphMarks {
  std::optional<std::uint32_t> selected;
  std::optional<std::uint32_t> line;
  /// The blocks whose branch is divergent, in order.
  std::vector<std::uint32_t> divergent;

  [[nodiscard]] bool isDivergent(std::uint32_t block) const {
    return std::ranges::binary_search(divergent, block);
  }
};

/// Below this zoom, a block shows its name in place of its code.
constexpr double codeZoom = 0.55;

/// Paints what lies in `visible`, in the drawing's coordinates, with the detail that `zoom` allows.
void paintGraph(QPainter& painter, const Drawing& drawing, const GraphMarks& marks,
                const GraphLook& look, const QRectF& visible, double zoom);

/// The drawings side by side, whole and with their code, as SVG if `path` ends in `.svg` and else
/// as PNG. Throws `std::runtime_error` if that fails, and then leaves an earlier file as it was.
void savePicture(const QString& path, std::span<const std::pair<const Drawing*, GraphMarks>> sides,
                 const GraphLook& look);

/// Such as `loop header` or `in loop, depth 2`; empty outside loops.
QString loopRoleOf(const graph::Graph& graph, std::uint32_t block);

} // namespace irstep::ui
