#pragma once

#include "core/check/ir/program.h"
#include "core/check/model/executor.h"

namespace irstep::check {

/// The executor of LLVM IR. It runs either side of a program.
class Interpreter : public Executor {
public:
  explicit Interpreter(Program& program) : program_(program) {}
  void run(const Symbol& entry, World& world, const Request& request,
           Observation& observation) override;

private:
  Program& program_;
};

} // namespace irstep::check
