#include "passes/bank_checker/scalar_operands.h"

namespace irstep::passes {

std::span<const ScalarOperands> scalarOperands() {
  static const std::vector<ScalarOperands> all{
      // The choice of lanes in a cross-lane operation.
      {"readlane", {1}},
      {"writelane", {0, 1}},
      {"permlane16", {2, 3}},
      {"permlanex16", {2, 3}},
      {"permlane.bcast", {1, 2}},
      {"permlane.up", {1, 2}},
      {"permlane.down", {1, 2}},
      {"permlane.xor", {1, 2}},
      {"permlane.idx.gen", {1}},
      {"inverse.ballot", {0}},
      // Instructions of the scalar unit.
      {"s.bitreplicate", {0}},
      {"s.quadmask", {0}},
      {"s.wqm", {0}},
      {"s.setreg", {1}},
      {"s.sleep.var", {0}},
      {"s.prefetch.data", {0, 1}},
      {"G_AMDGPU_S_BUFFER_PREFETCH", {0, 2}},
      // M0.
      {"s.sendmsg", {1}},
      {"s.sendmsghalt", {1}},
      {"s.ttracedata", {0}},
      {"s.barrier.init", {0, 1}},
      {"s.barrier.signal.var", {0, 1}},
      {"s.barrier.join", {0}},
      {"s.get.barrier.state", {0}},
      {"s.get.named.barrier.state", {0}},
      {"ds.append", {0}},
      {"ds.consume", {0}},
      {"ds.ordered.add", {0}},
      {"ds.ordered.swap", {0}},
      {"ds.gws.init", {1}},
      {"ds.gws.barrier", {1}},
      {"ds.gws.sema.br", {1}},
      {"ds.gws.sema.v", {0}},
      {"ds.gws.sema.p", {0}},
      {"ds.gws.sema.release.all", {0}},
      {"exp.row", {7}},
      {"interp.mov", {3}},
      {"interp.p1", {3}},
      {"interp.p2", {4}},
      {"interp.p1.f16", {4}},
      {"interp.p2.f16", {5}},
      {"lds.param.load", {2}},
      {"lds.direct.load", {0}},
      {"cluster.load.b32", {2}},
      {"cluster.load.b64", {2}},
      {"cluster.load.b128", {2}},
      {"cluster.load.async.to.lds.b8", {4}},
      {"cluster.load.async.to.lds.b32", {4}},
      {"cluster.load.async.to.lds.b64", {4}},
      {"cluster.load.async.to.lds.b128", {4}},
      // Transfers to and from LDS, which are one operation for the whole wave.
      {"global.load.lds", {1}},
      {"load.to.lds", {1}},
      {"raw.buffer.load.lds", {0, 1, 4}},
      {"raw.ptr.buffer.load.lds", {0, 1, 4}},
      {"struct.buffer.load.lds", {0, 1, 5}},
      {"struct.ptr.buffer.load.lds", {0, 1, 5}},
      {"tensor.load.to.lds", {0, 1, 2, 3}},
      {"tensor.load.to.lds.d2", {0, 1}},
      {"tensor.store.from.lds", {0, 1, 2, 3}},
      {"tensor.store.from.lds.d2", {0, 1}},
  };
  return all;
}

} // namespace irstep::passes
