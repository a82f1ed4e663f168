#pragma once

#include "core/check/model/doubt.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>

namespace llvm {
class DataLayout;
class Type;
} // namespace llvm

namespace irstep::check {

/// Whether something holds under none, some or all of the choices that a run leaves open.
/// `Maybe` never proves anything, of the original or of the result.
enum class Certainty : std::uint8_t { No, Maybe, Yes };

/// Scalable vectors have this many times their least number of lanes. `Operation::decode` refuses
/// them in a function whose `vscale_range` rules that out.
constexpr unsigned assumedVscale = 2;

/// One integer, floating-point number or pointer. It stands for a set of values: those that agree
/// with `bits` outside `free`.
struct Lane {
  /// The provenance of a pointer that is one of several, depending on a choice.
  static constexpr std::uint32_t mixedProvenance = ~std::uint32_t{0};

  Lane() = default;
  explicit Lane(llvm::APInt value, std::uint32_t object = 0)
      : bits(std::move(value)), free(bits.getBitWidth(), 0), provenance(object) {}
  static Lane poisonOf(unsigned width);
  static Lane undefOf(unsigned width);
  /// Any value but poison, the same at each use.
  static Lane anyOf(unsigned width);

  unsigned width() const { return bits.getBitWidth(); }
  bool isPoison() const { return poison == Certainty::Yes; }
  /// It is one value, and not poison.
  bool isExact() const { return poison == Certainty::No && free.isZero(); }
  /// The ends of the set, as unsigned numbers.
  llvm::APInt least() const { return bits & ~free; }
  llvm::APInt greatest() const { return bits | free; }

  /// For a pointer, its address.
  llvm::APInt bits;
  /// The bits that are not settled. In a covering run they depend on a choice. In a concrete run
  /// they are either really undef, if `undef` is set, or unknown to us and never held against it.
  llvm::APInt free;
  /// The interpreter's number for the object that a pointer is based on, or 0. Operations that
  /// move a lane keep it, and all others, ptrtoint and inttoptr too, give 0.
  std::uint32_t provenance = 0;
  Certainty poison = Certainty::No;
  /// The free bits may differ at each use. Never set without free bits.
  bool undef = false;
  /// It is a NaN even if the free bits could spell an infinity. Dropping this is always sound.
  bool nan = false;
  /// Operations know nothing of it. Whoever runs one passes it on.
  Doubt doubt = Doubt::None;
};

/// For a lane of at most 64 bits.
inline std::uint64_t wordOf(const Lane& lane) {
  return lane.bits.getRawData()[0];
}

inline bool isExactWord(const Lane& lane) {
  return lane.poison == Certainty::No && lane.free.getRawData()[0] == 0;
}

[[gnu::always_inline]] inline void setWord(Lane& lane, std::uint64_t word,
                                           std::uint32_t provenance = 0) {
  lane.bits = word;
  lane.free.clearAllBits();
  lane.provenance = provenance;
  lane.poison = Certainty::No;
  lane.undef = lane.nan = false;
  lane.doubt = Doubt::None;
}

/// A scalar, or the scalars of a vector or an aggregate in order. A void value has none.
using Value = llvm::SmallVector<Lane, 1>;

inline Doubt doubtOf(const Value& value) {
  Doubt doubt = Doubt::None;
  for (const Lane& lane : value)
    doubt |= lane.doubt;
  return doubt;
}

inline void addDoubt(Value& value, Doubt doubt) {
  for (Lane& lane : value)
    lane.doubt |= doubt;
}

/// Settles what LangRef leaves open.
class Chooser {
public:
  enum class Policy : std::uint8_t {
    /// For the original: choose nothing, and give a set that holds every outcome.
    Cover,
    /// For the result of a pass: give one outcome that it really has.
    Zeros,
    Ones,
    Seeded,
  };

  explicit Chooser(Policy policy = Policy::Cover, std::uint64_t seed = 0)
      : policy_(policy), state_(seed) {}

  bool covers() const { return policy_ == Policy::Cover; }
  llvm::APInt pick(unsigned width);
  /// What one use of `lane` sees: in a concrete run, undef bits take a value.
  Lane use(Lane lane);
  /// How often `pick` was called. If never, another policy would give the same run.
  std::uint64_t picks() const { return picks_; }

  /// LLVM also reads nsz as leave to assume a sign. So a concrete run flips zeros only if the
  /// original met none under that flag, which shows that the step added it.
  Chooser forResult(Policy policy, std::uint64_t seed) const;
  void noteSignlessZero() { metSignlessZero_ = true; }
  bool flipsZero() { return !metSignlessZero_ && pick(1).isOne(); }

  /// As in `Setup`.
  bool lowered = false;
  bool fuses = false;

private:
  Policy policy_;
  std::uint64_t state_;
  std::uint64_t picks_ = 0;
  bool metSignlessZero_ = false;
};

/// Whether values of `type` can be held: it is void, or is made of at most 65,536 integers,
/// floating-point numbers and pointers. The functions below need that.
bool isModelled(const llvm::Type& type);
unsigned laneCount(const llvm::Type& type);
/// Of a vector or an aggregate, whose elements may have many lanes.
std::uint64_t elementCount(const llvm::Type& type);
/// The scalar type of each lane.
llvm::SmallVector<llvm::Type*, 4> laneTypes(llvm::Type& type);
unsigned laneWidth(const llvm::Type& scalar, const llvm::DataLayout& layout);

Value zeroValue(llvm::Type& type, const llvm::DataLayout& layout);
Value poisonValue(llvm::Type& type, const llvm::DataLayout& layout);
Value undefValue(llvm::Type& type, const llvm::DataLayout& layout);
/// Anything, poison too: for a result that is not modelled. Sound under every policy.
Value unknownValue(llvm::Type& type, const llvm::DataLayout& layout);

/// The smallest set that holds both.
Lane join(const Lane& first, const Lane& second);

/// False only if `result`, of a concrete run, is something that no choice lets `original`, of a
/// covering run, be. Provenance is left to the caller.
bool allows(const Lane& original, const Lane& result, const llvm::Type& scalar);
bool allows(const Value& original, const Value& result, llvm::Type& type);

/// Whether a lane is undef or poison, so that `noundef` or a branch makes it undefined behaviour.
Certainty isUndefOrPoison(const Lane& lane, const Chooser& chooser);
Certainty isUndefOrPoison(const Value& value, const Chooser& chooser);

} // namespace irstep::check
