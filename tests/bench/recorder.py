#!/usr/bin/env python3
"""Measures recording, with the window's flags, beside bare opt or llc and -print-changed=quiet.

Makes its own inputs, so it needs `scripts/install bench`. Times are the median of interleaved
runs. Memory is the peak of the whole process tree, from a further run, because sampling it takes
time from a small machine. The case `edit` goes from an edit of a C file to its new diff.
"""

import argparse
import json
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import inputs
from measure import peak_memory

ROOT = Path(__file__).resolve().parents[2]
MEGABYTE = 1e6
OPT = ["opt", "-O2"]
LLC = ["llc", "-mcpu=gfx1100"]
EDITED = ROOT / "tests/bench/workloads/words.c"
# It prints a whole function, or the module, at each change. So it runs once, for this long at most.
PRINTING_SECONDS = 30


@dataclass(frozen=True)
class Case:
    command: list[str]
    make_input: Callable[[Path], Path]


CASES = {
    "stb": Case(OPT, inputs.stb_image),
    "stb-g": Case(OPT, partial(inputs.stb_image, debug=True)),
    "regex": Case(OPT, inputs.regex),
    "loops": Case(OPT, inputs.loops),
    "messages": Case(OPT, inputs.messages),
    "gpu": Case(LLC, inputs.gpu_library),
    "stb-x10": Case(OPT, partial(inputs.stb_image, copies=10)),
    "gpu-x10": Case(LLC, partial(inputs.gpu_library, scale=10)),
}


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Variant:
    command: list[str]
    log: Path
    seconds: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)

    def time(self, limit: float | None = None) -> bool:
        """Tells whether it ended within the limit."""
        with self.log.open("wb") as log, subprocess.Popen(self.command, stderr=log) as process:
            start, cpu = time.perf_counter(), cpu_of_children()
            try:
                status = process.wait(limit)
            except subprocess.TimeoutExpired:
                process.kill()
                status = None
            self.seconds.append(time.perf_counter() - start)
        self.cpu_seconds.append(cpu_of_children() - cpu)
        if status:
            tail = self.log.read_bytes()[-2000:].decode(errors="replace")
            sys.exit(f"{shlex.join(self.command)} ended with status {status}:\n{tail}")
        return status is not None


def megabytes(size: int) -> str:
    return f"{size / MEGABYTE:.1f} MB"


def measure(
    name: str, command: list[str], source: Path, folder: Path, arguments: argparse.Namespace
) -> None:
    def variant(label: str, *program: str) -> Variant:
        words = [*program, *command[1:], str(source), "-o", str(folder / f"{label}.out")]
        return Variant(words, folder / f"{label}.log")

    stock, trace = f"{command[0]}-22", folder / "run.irtrace"
    bare = variant("bare", stock)
    ours = variant("ours", str(arguments.cli), command[0], "--remarks", f"--trace={trace}")
    for _ in range(arguments.repeats):
        bare.time()
        ours.time()
    if (folder / "ours.out").read_bytes() != (folder / "bare.out").read_bytes():
        sys.exit(f"{name}: the output while recording is not that of stock LLVM")
    median = statistics.median
    printed = ""
    if not arguments.no_print_changed:
        printing = variant("printing", stock, "-print-changed=quiet")
        over = "" if printing.time(PRINTING_SECONDS) else "over "
        ratio = printing.seconds[0] / median(bare.seconds)
        printed = f"{over}{ratio:.1f}, {megabytes(printing.log.stat().st_size)}"
    peaks = [peak_memory(each.command) / MEGABYTE for each in (bare, ours)]
    print(
        f"| {name} | {median(bare.seconds):.2f} s "
        f"| {median(ours.seconds) / median(bare.seconds):.2f} "
        f"| {median(ours.cpu_seconds) / median(bare.cpu_seconds):.2f} "
        f"| {peaks[0]:.0f} MB | {peaks[1] / peaks[0]:.2f} "
        f"| {megabytes(trace.stat().st_size)} | {printed} |",
        flush=True,
    )


def measure_edit(folder: Path, arguments: argparse.Namespace) -> None:
    bench = arguments.cli.parents[1] / "tests/bin/edit_bench"
    if not bench.is_file():
        sys.exit(f"{bench} is not there: run scripts/build all")
    lines = inputs.output_of([str(bench), str(EDITED), str(arguments.repeats)]).splitlines()
    opening, *edits = map(json.loads, lines)
    bare = Variant(["clang-22", "-O2", "-S", str(EDITED), "-o", "/dev/null"], folder / "bare.log")
    for _ in edits:
        bare.time()
    median = statistics.median
    total = median(sum(edit.values()) for edit in edits)
    parts = ", ".join(f"{part} {median(edit[part] for edit in edits):.3f}" for part in opening)
    print(
        f"\nFrom an edit to its diff: {total:.3f} s ({parts}), "
        f"{total / median(bare.seconds):.1f} times clang -O2 -S. "
        f"On opening the file: {sum(opening.values()):.3f} s."
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=[*CASES, "edit"], help="repeatable")
    parser.add_argument("--repeats", type=int, default=3, metavar="N")
    parser.add_argument(
        "--llc",
        action="append",
        default=[],
        metavar="'FILE FLAGS'",
        help="an input of your own for llc; repeatable; without --case, only these run",
    )
    parser.add_argument("--no-print-changed", action="store_true", help="skip the slowest variant")
    parser.add_argument("--cli", type=Path, default=ROOT / "build/bin/irstep-cli")
    parser.add_argument("--inputs", type=Path, default=ROOT / "build/bench", help="kept for reuse")
    arguments = parser.parse_args()
    arguments.cli = arguments.cli.resolve()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    if not arguments.cli.is_file():
        parser.error(f"{arguments.cli} is not there: run scripts/build")
    for words in map(shlex.split, arguments.llc):
        if not words or not Path(words[0]).is_file():
            parser.error(f"--llc must start with a file: '{shlex.join(words)}'")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    arguments.inputs.mkdir(parents=True, exist_ok=True)
    names = arguments.case or ([] if arguments.llc else [*CASES, "edit"])
    cases = [(name, CASES[name]) for name in names if name != "edit"]
    jobs = [(name, case.command, case.make_input(arguments.inputs)) for name, case in cases]
    for path, *flags in map(shlex.split, arguments.llc):
        jobs.append((Path(path).name, ["llc", *flags], Path(path)))

    if jobs:
        print("| input | bare | × wall | × CPU | bare peak | × peak | trace | `-print-changed` |")
        print("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        for name, command, source in jobs:
            measure(name, command, source, Path(folder), arguments)
        if "edit" in names:
            measure_edit(Path(folder), arguments)


if __name__ == "__main__":
    main()
