#pragma once

#include "core/trace/trace.h"

/// What in a run the user came for, and what can wait behind a count.
namespace irstep::ui {

/// How much a decision asks for attention, the least first.
enum class Weight : std::uint8_t {
  /// A refusal that every function has, whatever its code.
  Routine,
  /// An observation, or a check that held.
  Minor,
  Refusal,
  Change,
  /// A refusal that leaves the code slow or wrong, or ends the run.
  Costly,
};

struct WeightedRule {
  /// A rule's id, or the start that the ids of one pass share.
  std::string_view id;
  Weight ofRefusal;
};

/// Ids never change, so this holds for traces of any age.
std::span<const WeightedRule> weightedRules();

Weight weightOf(const trace::Decision& decision);

/// Tells the user's functions from those that libraries and irstep's headers brought along.
class Library {
public:
  /// Reads the units that are new since the last call, which must have been for the same run.
  void update(const trace::Trace& trace);
  /// False throughout a module that has nothing else: that library is what the user opened.
  [[nodiscard]] bool has(trace::UnitId unit) const;

private:
  enum class Home : std::uint8_t {
    Own,
    Library,
    /// A helper with a builtin's name and no debug information. It is a library's if other
    /// functions have some.
    Unplaced,
  };

  std::vector<Home> homes_{Home::Own};
  bool hasOwn_ = false;
  bool hasPlaces_ = false;
};

} // namespace irstep::ui
