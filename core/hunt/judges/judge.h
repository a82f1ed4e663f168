#pragma once

#include "core/hunt/judges/protocol.h"
#include "core/replay/listener.h"

namespace irstep::hunt {

/// What a step changed. At step 0 that is all of the input.
struct Changes {
  const record::PassRun& run;
  llvm::SmallVector<llvm::Function*> ir;
  llvm::SmallVector<llvm::Function*> machineCode;
  llvm::SmallVector<trace::UnitId> assembly;
  /// The globals, and functions that are gone.
  llvm::SmallVector<trace::UnitId> others;
};

/// What the judges share.
struct Hearing {
  replay::Reply& reply;
  const Request& request;
  /// Of the last step.
  Event event;
  bool sentSuspicion = false;
  /// The back end has made a fault in them.
  llvm::DenseSet<trace::UnitId> abandoned{};
  /// As `dealUnits` gives them.
  std::vector<std::uint32_t> owners{};

  /// Whether it falls to this replay's share.
  [[nodiscard]] bool owns(std::optional<trace::UnitId> unit, unsigned strand = 0) const;
  /// A share has to know of invalid code if it goes on with other functions of the step.
  [[nodiscard]] bool verifies(std::optional<trace::UnitId> unit, const Changes& changes) const;
  [[nodiscard]] bool isWanted(std::optional<trace::UnitId> unit) const {
    return (!reply.extent().unit || reply.extent().unit == unit) &&
           !(unit && abandoned.contains(*unit));
  }
  /// For a reduction, which tries many candidates, most of them with no fault.
  [[nodiscard]] bool isProbing() const { return !request.onlyPass.empty(); }
  [[nodiscard]] double effortOnMachineCode() const {
    return request.effort * (isProbing() ? 0.02 : 1);
  }
  void addRow(trace::UnitId unit, Status status, std::string obstacle, std::uint32_t inputs = 0);
  /// Adds the row of what running a function showed, and its fault or its suspicion. If it is
  /// `shown`, its witness is sent whatever it says. `rank` is as in `Fault`.
  void take(trace::StepNumber step, std::optional<trace::UnitId> unit, report::Finding finding,
            bool shown, std::uint32_t rank);
  /// Whether its machine code is run, and not only verified.
  [[nodiscard]] bool emulates(llvm::Function& function) const;
  /// The first fault stands. A verifier that has no message blames nothing.
  void blame(Verdict verdict, std::optional<trace::UnitId> unit, llvm::StringRef message);
};

/// One way in which a step can be at fault.
class Judge {
public:
  explicit Judge(Hearing& hearing) : hearing(hearing) {}
  virtual ~Judge() = default;

  /// For each step ahead of the first that is judged.
  virtual void follow(const Changes& /*changes*/) {}
  /// On the code that the first is given.
  virtual void begin() = 0;
  /// Ahead of each pass.
  virtual void prepare(const record::PassRun& /*run*/) {}
  virtual void judge(const Changes& changes) = 0;

protected:
  Hearing& hearing;
  record::Recorder& recorder = hearing.reply.recorder();
  const Request& request = hearing.request;
  /// If set, no other function is judged.
  const std::optional<trace::UnitId>& onlyUnit = hearing.reply.extent().unit;
};

/// For each unit, the share that judges it. It is called on the input.
std::vector<std::uint32_t> dealUnits(record::Recorder& recorder, const Share& share);

std::unique_ptr<Judge> makeIrVerifier(Hearing& hearing);
std::unique_ptr<Judge> makeMachineVerifier(Hearing& hearing);
std::unique_ptr<Judge> makeInterpreter(Hearing& hearing);
std::unique_ptr<Judge> makeEmulator(Hearing& hearing);
std::unique_ptr<Judge> makeObjectRunner(Hearing& hearing);

} // namespace irstep::hunt
