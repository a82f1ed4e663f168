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
  void setSteps(trace::StepNumber count) { steps_ = count; }

  /// Moves whenever a pass starts or ends.
  [[nodiscard]] std::uint64_t serial() const { return serial_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool inPass() const { return inPass_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::string_view pass() const { return pass_.data(); }
  [[nodiscard]] std::string_view function() const { return function_.data(); }
  [[nodiscard]] std::optional<trace::UnitId> unit() const { return unit_; }
  [[nodiscard]] bool inserted() const { return inserted_; }
  [[nodiscard]] trace::StepNumber steps() const { return steps_; }

private:
  std::atomic<std::uint64_t> serial_ = 0;
  std::atomic<bool> inPass_ = false;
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
  Channel();
  ~Channel() override;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  /// Waits while the buffer is full.
  void write(std::string_view record) override;
  /// The whole records written since the last call.
  std::string take();

  Activity& activity();

private:
  struct Shared;
  Shared* shared_;
  std::string partial_;
};

} // namespace irstep::record
