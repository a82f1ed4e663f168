"""Asks the stock tools whether LLVM still has a fault that a test needs. No code of irstep takes part.

Usage: stock_faults.py LLVM-BIN NAME     exits with 0 if it has, and else says so and exits with 77
"""

import re
import resource
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PROMOTE = "opt -S -passes=amdgpu-promote-alloca-to-vector"
WIDEN = "opt -S -passes=amdgpu-codegenprepare -amdgpu-codegenprepare-widen-constant-loads"


class Fault(NamedTuple):
    # A pattern for the wrong output. That ends with "status N", where N is minus a signal's number.
    sign: str
    # The input, if it is not the file of the fault's name in this folder.
    path: str = ""
    # If it is not the input's RUN line.
    command: str = ""


FAULTS = {
    "clamped-distance": Fault(r"\A(?!.*v_max_f32).*v_add_f32_e64 v0, v0, v1 clamp"),
    "crash-byte-distance": Fault(r"LLVM ERROR.*llvm\.amdgcn\.sad\.u8"),
    "crash-low-half": Fault(r"SI Fold Operands.*status -11$"),
    "field-of-sign": Fault(r"v_bfe_i32 v0, v0, 0, 4\s+s_setpc"),
    "fp-wide-exponent": Fault(r"fmul float %x, 6\.0"),
    "hang-retry-handle": Fault(r"status -9$"),
    "loop-ring-tiles": Fault(r"%flatten\.tripcount = mul i64.*shl nuw nsw i64 %indvar1, 1"),
    "no-lerp-rule": Fault(r"LLVM ERROR.*llvm\.amdgcn\.lerp"),
    "poison-default-arm": Fault(r"select i1 %cond, i16 77, i16 %boosted\n"),
    "spill-after-invoke": Fault(r"%failed.*ldr\tx18,[^\n]*\n\tstr\tx1,"),
    "ub-window-test": Fault(r"icmp samesign slt i32 %pos, 12"),
    "value-lowest-bit": Fault(r"%pos = [^\n]*@llvm\.cttz\.i24"),
    "verifier-pointer-pair": Fault(r"Invalid bitcast"),
    "wide-literal": Fault(r"VOP3 instruction uses literal",
                          command="llc -mtriple=amdgcn -mcpu=gfx942 -run-pass=peephole-opt -verify-machineinstrs"),
    "example": Fault(r"%scrambled = [^\n]*@llvm\.cttz\.i12", "resources/examples/miscompile.ll"),
    "lost-memmove": Fault(r"\A(?!.*memmove).*memset", "resources/lessons/8-miscompile.md", "opt -O2 -S"),
    "alloca-values": Fault(r"@use\(i32 16, .*ret i32 16.*(lshr i32 %i, 1.*){2}",
                           "tests/lit/promote-alloca/beyond-stock.ll", PROMOTE),
    "merged-lanes": Fault(r"\A(?!.*freeze <[^>]*> %w).*bitcast <2 x i16> %w to <1 x i32>",
                          "tests/lit/promote-alloca/merged-lanes.ll", PROMOTE),
    "wrapping-index": Fault(r"\A(?!.*= and ).*@read\(.*extractelement <4 x i32> %\w+, i32 %i",
                            "tests/lit/promote-alloca/wrapping-index.ll", PROMOTE),
    "widened-promises": Fault(r"@padded, align 4, !noundef.*i32 253, i32 0.*i32 246, i32 0",
                              "tests/lit/widen-constant-loads/promises.ll", WIDEN),
    "overlooked-lanes": Fault(r"\n +%bit:.*\n +%own:.*\n +%pending:.*\n +%after:", "tests/lit/uniformity/overlooked.mir",
                              "llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=print-machine-uniformity -o /dev/null"),
}


def limit() -> None:
    """A hang is told by CPU time, which a busy machine does not stretch."""
    resource.setrlimit(resource.RLIMIT_CPU, (2, 2))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def is_live(tools: str, name: str) -> bool:
    fault = FAULTS[name]
    (path,) = [ROOT / fault.path] if fault.path else Path(__file__).parent.glob(name + ".*")
    code = path.read_text()
    if path.suffix == ".md":
        code = code.split("```llvm input")[1].split("```")[0]
    tool, *flags = shlex.split(fault.command or code.split("RUN:")[1].splitlines()[0].replace("%s", ""))
    flags += ["-x=mir"] if path.suffix == ".mir" else []
    done = subprocess.run([Path(tools, tool), "-disable-symbolication", *flags], input=code, preexec_fn=limit,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return re.search(fault.sign, f"{done.stdout}status {done.returncode}", re.DOTALL) is not None


def reason(name: str) -> str:
    return f"stock LLVM no longer shows the fault '{name}' of tests/faults/stock_faults.py"


if __name__ == "__main__":
    if not is_live(sys.argv[1], sys.argv[2]):
        print(reason(sys.argv[2]))
        sys.exit(77)
