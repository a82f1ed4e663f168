#include "ui/features/graph/dot.h"

#include "ui/base/process.h"

namespace irstep::ui {
namespace {

constexpr std::size_t answersKept = 32;

} // namespace

Dot::Answer Dot::ask(const std::string& source, std::chrono::milliseconds limit,
                     const std::stop_token& stop) {
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [known, answer] : answers_)
      if (known == source)
        return answer;
  }
  Answer superseded{.problem = QObject::tr("The layout is no longer wanted.")};
  if (stop.stop_requested())
    return superseded;
  const Process::Exit exit = Process::run({.program = options_.program,
                                           .arguments = {"-Tplain"},
                                           .input = QByteArray::fromStdString(source)},
                                          limit, stop);
  if (!exit.startError.isEmpty())
    return {.problem = QObject::tr("The graph needs Graphviz’s dot, which could not be started. "
                                   "Install the package graphviz.")};
  ++runs_;
  Answer answer{exit.output.toStdString()};
  if (exit.isCutShort) {
    if (stop.stop_requested())
      return superseded;
    answer = {.problem = QObject::tr("Graphviz’s dot did not lay this graph out within %1 s.")
                             .arg(double(limit.count()) / 1000)};
  } else if (exit.signal != 0 || !answer.plain.ends_with("stop\n")) {
    answer = {
        .problem =
            QObject::tr("Graphviz’s dot failed on this graph. %1").arg(exit.errors.right(300))};
  }
  const std::scoped_lock lock(mutex_);
  answers_.emplace_front(source, answer);
  if (answers_.size() > answersKept)
    answers_.pop_back();
  return answer;
}

Dot::Result Dot::layOut(const graph::Graph& graph, std::span<const double> heights,
                        const std::stop_token& stop) {
  using graph::Effort;
  Result result;
  if (graph.blocks.size() > mostBlocks)
    return {.problem = QObject::tr("This function has %L1 blocks, and the graph shows up to %L2.")
                           .arg(graph.blocks.size())
                           .arg(mostBlocks)};
  for (const Effort effort : {Effort::Full, Effort::Quick}) {
    if (effort == Effort::Full && graph.blocks.size() > mostBlocksInFull)
      continue;
    const Answer answer =
        ask(dotSource(graph, effort),
            effort == Effort::Full ? options_.fullLimit : options_.quickLimit, stop);
    if (answer.problem.isEmpty())
      return {graph::layOut(graph, effort, answer.plain, heights), effort};
    result.problem = answer.problem;
  }
  return result;
}

} // namespace irstep::ui
