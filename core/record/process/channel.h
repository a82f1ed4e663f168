#pragma once

#include "core/trace/container.h"
#include "core/trace/model.h"

#include <array>
#include <atomic>

namespace irstep::record {

/// What the compiler is doing. The supervisor reads the names only after the compiler has ended.
class Activity {
public:
  void enter(std::string_view pass, bool inserted);
  void leave() { enter({}, false); }
  void setFunction(std::optional<trace::UnitId> unit, std::string_view name);
  /// Our twin runs on a copy, ahead of the stock pass that was entered.
  void enterTwin(std::string_view name, std::uint32_t trial);
  void leaveTwin() { enterTwin({}, 0); }
  void setSteps(trace::StepNumber count) { steps_ = count; }

  /// Moves whenever a pass starts or ends.
  [[nodiscard]] std::uint64_t serial() const { return serial_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool inPass() const { return inPass_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::string_view pass() const { return pass_.data(); }
  [[nodiscard]] std::string_view function() const { return function_.data(); }
  [[nodiscard]] std::optional<trace::UnitId> unit() const { return unit_; }
  [[nodiscard]] std::string_view twin() const { return twin_.data(); }
  /// 0 if no twin is running.
  [[nodiscard]] std::uint32_t trial() const { return trial_.load(); }
  [[nodiscard]] bool inserted() const { return inserted_; }
  [[nodiscard]] trace::StepNumber steps() const { return steps_; }

private:
  std::atomic<std::uint64_t> serial_ = 0;
  std::atomic<bool> inPass_ = false;
  std::atomic<std::uint32_t> trial_ = 0;
  std::array<char, 128> twin_{};
  bool inserted_ = false;
  trace::StepNumber steps_ = 0;
  std::optional<trace::UnitId> unit_;
  std::array<char, 128> pass_{};
  std::array<char, 256> function_{};
};

/// Memory shared by the process that runs LLVM and the one that supervises it. A record is safe
/// once `write` returns, however the writer dies, and writing takes no system call.
class Channel : public trace::Sink {
public:
  /// `inputCopy` is a file that outlives the writer.
  explicit Channel(int inputCopy);
  ~Channel() override;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  /// Waits while the buffer is full.
  void write(std::string_view record) override;
  /// The whole records written since the last call.
  std::string take();

  Activity& activity();
  /// Keeps what was read from standard input, in case the run has to be repeated.
  void keepStandardInput(std::string_view bytes) const;

private:
  struct Shared;
  Shared* shared_;
  int inputCopy_;
  std::string partial_;
};

} // namespace irstep::record
