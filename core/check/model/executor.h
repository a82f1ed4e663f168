#pragma once

#include "core/check/model/observation.h"

namespace irstep::check {

/// Counts how often a run took an edge, or a comparison came out one way. An executor keeps
/// these with its code.
struct Probe {
  std::uint64_t run = 0;
  std::uint32_t hits = 0;
  /// The magnitudes of `hits` that the search numbered `search` has seen, a bit each.
  std::uint32_t seen = 0;
  std::uint64_t search = 0;
  /// Of the IR, whose constants and changes steer the search. Other code has no probes of its own.
  const llvm::BasicBlock* block = nullptr;
};

/// What the runs on one input tell the search.
struct Coverage {
  struct Compared {
    std::uint64_t left;
    std::uint64_t right;
    unsigned width;
  };

  void startRun() {
    ++run;
    touched.clear();
    compared.clear();
  }
  void hit(Probe& probe) {
    if (probe.run != run)
      touch(probe);
    ++probe.hits;
  }
  /// Apart, so that `hit` is small enough to be inlined.
  [[gnu::noinline]] void touch(Probe& probe) {
    probe.run = run;
    probe.hits = 0;
    touched.push_back(&probe);
  }

  std::uint64_t run = 0;
  std::vector<Probe*> touched;
  std::vector<Compared> compared;
};

/// How to run. The original is run so as to cover every choice that it has, and it grows the
/// input's buffers to fit. The result is run with one choice of each.
struct Request {
  Setup setup;
  Chooser chooser = Chooser();
  /// In instructions.
  std::uint64_t fuel = 0;
  Coverage* coverage = nullptr;
  /// Set for a run of the result, and for no other.
  const Script* script = nullptr;
  /// Call this after adding each event, and before following the script. It throws a `Stop` if the
  /// event is not the original's next.
  llvm::function_ref<void()> onEvent;
  /// The keys of events that the step may have rewritten. They are then no events, and what they
  /// give and may write is in doubt.
  llvm::ArrayRef<std::uint64_t> setAside;
  /// For a run of the original: the call that is this event does not return.
  std::optional<std::size_t> haltAt;
  /// For a run of the original: the way to go at each branch on a free choice, and then the first.
  llvm::ArrayRef<unsigned> ways;
  /// End the run as undefined if it breaks a promise about its accesses.
  bool audited = false;
  /// For an audit: at this event, the callee looks at this address.
  std::optional<std::pair<std::size_t, std::uint64_t>> look;
  /// The function to keep a history of.
  const Symbol* traced = nullptr;
  /// And for which work-item, if not for the first.
  std::optional<unsigned> tracedItem;
};

/// One way of running code. It holds the code, and needs nothing of one run for the next.
class Executor {
public:
  virtual ~Executor() = default;
  /// Calls `entry` on the world's input, and fills in an observation that was just reset. A `Stop`
  /// that is thrown meanwhile becomes its ending.
  virtual void run(const Symbol& entry, World& world, const Request& request,
                   Observation& observation) = 0;
};

} // namespace irstep::check
