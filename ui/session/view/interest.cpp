#include "ui/session/view/interest.h"

#include "core/diff/locations.h"
#include "core/trace/scrub.h"
#include "ui/base/text.h"
#include "ui/session/view/demangle.h"

#include <QDir>
#include <QRegularExpression>

namespace irstep::ui {
namespace {

bool isLibraryFile(const diff::SourceFile& file) {
  static const QRegularExpression known(
      R"(/(rustc|rustlib|\.cargo/registry|include/c\+\+|lib/clang|lib/zig)/|(^|/)hip_runtime\.h$)");
  const QString path = QDir::cleanPath(file.directory.empty() || file.name.starts_with('/')
                                           ? toQString(file.name)
                                           : toQString(file.directory + '/' + file.name));
  return trace::isOfSystem(path.toStdString()) || path.contains(known);
}

/// rustc gives any linkage to what it instantiates, but its symbols name the crate.
bool isOfRustLibrary(const std::string& symbol) {
  static const QRegularExpression legacy(R"(^_ZN.*17h[0-9a-f]{16}E)");
  // An implementation is the library's if its type is, or if that is built in and the trait is.
  static const QRegularExpression path(
      R"(^(<[&*\[(]*(mut |const |dyn )?([^:]* as )?)?(core|alloc|std)::)");
  static const QRegularExpression firstCrate(
      R"(^_R(?>.*?C(s[0-9A-Za-z]*_)?(?=\d))(4core|5alloc|3std))");
  const QString name = toQString(symbol);
  return name.contains(legacy) ? demangle(symbol).contains(path) : name.contains(firstCrate);
}

/// C++'s `std` with its abbreviations, placement `new`, Zig's `std`, and the prefixes of runtimes,
/// device libraries and irstep's headers.
bool hasReservedName(const std::string& symbol) {
  static const QRegularExpression standard(
      R"(^(_Z(Z*N[rVKRO]*|Z*L?)S[tabsiod]|_Z(nwm|nam|dlPv|daPv)Pv$|_ZdlPvS_$|_GLOBAL__|std\.))");
  static const QRegularExpression prefixed(
      R"(^(_Z(Z*N[rVKRO]*|Z*L?)\d+)?__((ocml|ockl|oclc|nv|nvvm|hip|cuda|kmpc|cxx|cxa|gnu|gthread)"
      R"(|libcpp|clang|llvm|rust|zig|irstep)_|cxxabiv1|syncthreads|threadfence))");
  const QString name = toQString(symbol);
  return name.contains(standard) || name.contains(prefixed);
}

/// What irstep's headers for HIP and OpenCL, and clang's for x86, define as `nodebug`.
bool hasBuiltinName(const std::string& symbol) {
  static const QRegularExpression mangled(R"(^_ZL?(\d+))");
  static const QRegularExpression builtin(
      R"(^(get_(local|group|global)_(id|size)|get_num_groups|barrier|make_(u?int|float|double)[234])"
      R"(|atomic(Add|Sub|Min|Max|And|Or|Xor|Exch)|(sqrt|fabs|floor|ceil|exp|log|fmin|fmax|fma)f)"
      R"(|min|max|_mm\d*_\w+)$)");
  const QString name = toQString(symbol);
  const auto length = mangled.match(name);
  return (length.hasMatch() ? name.mid(length.capturedEnd(), length.captured(1).toInt()) : name)
      .contains(builtin);
}

/// Whether the function is here only because something in the module calls it.
bool isHelper(const std::string& header) {
  static const QRegularExpression linkage(
      R"(^define (private|internal|available_externally|linkonce|weak_odr)(?![^@]*_kernel ))",
      QRegularExpression::MultilineOption);
  return toQString(header).contains(linkage);
}

} // namespace

std::span<const WeightedRule> weightedRules() {
  static constexpr WeightedRule rules[] = {
      // PHI, REG_SEQUENCE and implicit operands.
      {"fold-operands.has-slot", Weight::Routine},
      // From and to physical registers.
      {"fold-operands.stable-source", Weight::Routine},
      {"fold-operands.copy-target", Weight::Routine},
      // As it is by default.
      {"widen-constant-loads.switched-off", Weight::Routine},
      {"promote-alloca.", Weight::Costly},
      {"regbanklegalize.no-rule", Weight::Costly},
      {"bank-check.", Weight::Costly},
  };
  return rules;
}

Weight weightOf(const trace::Decision& decision) {
  if (decision.outcome != trace::Outcome::Refused)
    return decision.ordinal != 0 ? Weight::Change : Weight::Minor;
  for (const auto& [id, weight] : weightedRules())
    if (id.ends_with('.') ? decision.rule.starts_with(id) : decision.rule == id)
      return weight;
  return Weight::Refusal;
}

void Library::update(const trace::Trace& trace) {
  if (homes_.size() >= trace.units().size())
    return;
  diff::Locator locator(trace);
  const auto homeOf = [&](trace::UnitId id) {
    const trace::Unit& unit = trace.unit(id);
    trace::Snapshot first = trace.snapshot(id, unit.revisions.empty() ? 0 : unit.revisions[0].step);
    const bool hasHeader = first.language == trace::Language::Ir && !first.items.empty();
    first.items.resize(hasHeader ? 1 : 0);
    if (const diff::Location place = hasHeader ? locator.locate(id, first)[0] : diff::Location();
        !place.empty()) {
      hasPlaces_ = true;
      return isLibraryFile(locator.files()[place[0].file]) ? Home::Library : Home::Own;
    }
    if (isOfRustLibrary(unit.name))
      return Home::Library;
    // Machine code does not tell its linkage.
    if (!hasHeader)
      return hasReservedName(unit.name) ? Home::Library : Home::Own;
    if (!isHelper(first.textOf(first.items[0])))
      return Home::Own;
    if (hasReservedName(unit.name))
      return Home::Library;
    return hasBuiltinName(unit.name) ? Home::Unplaced : Home::Own;
  };
  while (homes_.size() < trace.units().size())
    homes_.push_back(homeOf(trace::UnitId(homes_.size())));
  hasOwn_ = std::any_of(homes_.begin() + 1, homes_.end(), [&](Home home) {
    return home == Home::Own || (home == Home::Unplaced && !hasPlaces_);
  });
}

bool Library::has(trace::UnitId unit) const {
  const Home home = std::size_t(unit) < homes_.size() ? homes_[std::size_t(unit)] : Home::Own;
  return hasOwn_ && (home == Home::Library || (home == Home::Unplaced && hasPlaces_));
}

} // namespace irstep::ui
