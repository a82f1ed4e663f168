#pragma once

#include "core/graph/layout.h"

#include <QString>

#include <chrono>
#include <deque>
#include <mutex>
#include <stop_token>

namespace irstep::ui {

/// Runs Graphviz's `dot`, and remembers its answers by the graph's shape. It blocks, so it is for
/// pool threads, which may share it.
class Dot {
public:
  struct Options {
    QString program = "dot";
    std::chrono::milliseconds fullLimit{4'000};
    std::chrono::milliseconds quickLimit{30'000};
  };

  struct Result {
    graph::Layout layout;
    graph::Effort effort = graph::Effort::Full;
    /// Why there is no layout.
    QString problem;
  };

  static constexpr std::size_t mostBlocksInFull = 400;
  static constexpr std::size_t mostBlocks = 10'000;

  explicit Dot(Options options) : options_(std::move(options)) {}

  /// In full if the graph is small and `dot` manages it in time, else the quick way.
  Result layOut(const graph::Graph& graph, std::span<const double> heights,
                const std::stop_token& stop);
  /// How often `dot` was started.
  [[nodiscard]] int runs() const { return runs_; }

private:
  struct Answer {
    std::string plain;
    QString problem;
  };

  Answer ask(const std::string& source, std::chrono::milliseconds limit,
             const std::stop_token& stop);

  Options options_;
  std::mutex mutex_;
  std::deque<std::pair<std::string, Answer>> answers_;
  std::atomic<int> runs_ = 0;
};

} // namespace irstep::ui
