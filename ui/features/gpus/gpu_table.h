#pragma once

#include "ui/session/view/navigation.h"

#include <QString>

#include <memory>

namespace irstep::ui {

/// What one pass decided in one function on several CPUs. Instructions are paired by
/// `counterpartsOf`. An operand with nothing but routine refusals has no row.
struct GpuTable {
  struct Run {
    QString cpu;
    /// Null if there is none, and `problem` then says why.
    std::shared_ptr<const trace::Trace> trace;
    QString problem;
  };

  struct Column {
    QString cpu;
    /// Why the column is empty, or why its reasons are not LLVM's.
    QString note;
    bool hasStep = false;
    /// The CPU of the run on show.
    bool isOwn = false;
  };

  struct Entry {
    /// An index into the step's `StepDecisions`.
    std::uint32_t decision = 0;
    trace::Outcome outcome = trace::Outcome::Noted;
    QString rule;
    QString reason;
  };

  struct Cell {
    std::vector<Entry> entries;
    /// In a row of results, the instruction; else what stands in for entries.
    QString text;
    /// In a row of results, what to show where `text` does not fit.
    QString brief;
    /// The CPU has the instruction, or its counterpart.
    bool isPresent = false;
  };

  struct Row {
    enum class Kind { Instruction, Subject, Result };

    Kind kind = Kind::Subject;
    QString title;
    /// One for each column. In a row of results, the entries only tell where a click leads.
    std::vector<Cell> cells;
    /// Among the CPUs that have the instruction. For an instruction: whether any of its rows does.
    bool differs = false;
  };

  std::vector<Column> columns;
  /// Each instruction, then a row for each of its operands that was decided on, then its result.
  std::vector<Row> rows;
  /// The instructions for which no counterpart was found on some CPU.
  int unpaired = 0;
};

/// The CPU that a function's attributes name at the start; empty if they name none.
QString cpuOf(const trace::Trace& trace, trace::UnitId unit);

/// An instruction without its results, flags and implicit operands, and without the opcode if
/// `title` has the same.
QString briefResult(const QString& result, const QString& title);

/// An instruction is shown as `ownCpu` has it, or else under the name of the first CPU that does.
GpuTable compareGpus(std::span<const GpuTable::Run> runs, const QString& ownCpu,
                     const std::string& function, const Landmark& pass);

} // namespace irstep::ui
