#pragma once

#include "core/trace/snapshot.h"
#include "ui/base/theme/bank_look.h"

#include <map>
#include <optional>
#include <string_view>

namespace irstep::ui {

/// By the name of a bank or a register class. None if its registers can lie in several banks, or
/// the name is unknown.
std::optional<Bank> bankNamed(std::string_view name);

/// `%5`, `%sum` or `$vgpr0` in a line.
struct Mention {
  std::string_view name;
  /// What follows a colon, as in `%5:sgpr(s32)`.
  std::string_view bankOrClass;
  std::string_view type;
  std::size_t begin = 0;
  /// Past the bank or class, and ahead of the type.
  std::size_t end = 0;
};

std::vector<Mention> mentionsIn(std::string_view mirLine);

/// The virtual registers of a machine function, as its text declares them.
class Registers {
public:
  struct Register {
    std::string name;
    /// Empty before one is assigned.
    std::string bankOrClass;
    std::string type;
    std::uint32_t line = 0;
  };

  explicit Registers(const trace::Snapshot& snapshot);

  [[nodiscard]] const std::vector<Register>& all() const { return all_; }
  /// Of a virtual register, or of a physical one of AMDGPU.
  [[nodiscard]] std::optional<Bank> bankOf(std::string_view name) const;
  [[nodiscard]] bool has(Bank bank) const { return (used_ >> int(bank) & 1) != 0; }

private:
  std::vector<Register> all_;
  std::map<std::string, std::optional<Bank>, std::less<>> banks_;
  unsigned used_ = 0;
};

} // namespace irstep::ui
