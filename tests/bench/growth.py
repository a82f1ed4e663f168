#!/usr/bin/env python3
"""Measures how the cost of reading a trace grows when its input is ten times as large.

Each shape of input is recorded at a usual size and at ten times that, and each job reads both
traces. Times are CPU seconds, the least of the repeats. The window's is that of all its threads
until it has settled. It needs a screen, as from `xvfb-run`, and is left out without one.
"""

import argparse
import json
import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import shapes

ROOT = Path(__file__).resolve().parents[2]
FACTOR = 10
OPT = ["opt", "-O2", "-disable-output"]
LLC = ["llc", "-o", os.devnull]
# It always has something to change, and leaves the code no larger.
ROUND = "function(reg2mem,sroa,instsimplify,simplifycfg),strip"


@dataclass(frozen=True)
class Shape:
    size: int
    source: Callable[[int], str]
    command: Callable[[int], list[str]]


def sized(size: int, lines: shapes.Lines, command: list[str]) -> Shape:
    return Shape(size, lambda count: shapes.module(lines(count)), lambda _: command)


SHAPES = {
    "functions": sized(300, shapes.functions, OPT),
    "globals": sized(600, shapes.globals_, OPT),
    "callees": sized(200, shapes.callees, OPT),
    "blocks": sized(200, shapes.blocks, OPT),
    "block": sized(500, shapes.block, OPT),
    "loops": sized(30, shapes.loops, OPT),
    "pipeline": Shape(
        30,
        lambda _: shapes.module(shapes.loops(10)),
        lambda count: ["opt", "-disable-output", "-passes=" + ",".join([ROUND] * count)],
    ),
    "llc-functions": sized(100, shapes.functions, LLC),
    "llc-blocks": sized(50, shapes.blocks, LLC),
    "llc-block": sized(100, shapes.block, LLC),
}

# `{last}` is the last step that changes `f`, and `{line}` is one of its calls in the input.
JOBS = {
    "steps": "steps {trace}",
    "show": "show {trace} --function=f --step={last}",
    "diff": "diff {trace} --function=f --step={last}",
    "diff-all": "diff {trace} --function=f --step={last} --against=0",
    "history": "history {trace} --function=f --step=0 --line={line}",
    "history-alone": "history {trace} --function=f --step=0 --line={line} --no-lineage",
    "history-rewrites": "history {trace} --function=f --step=0 --line={line} --rewrites",
    "export": "export {trace} -o -",
    "export-rewrites": "export {trace} --function=f --rewrites -o -",
    "search": "search {trace} shl",
    "search-number": "search {trace} %170",
    "decisions": "decisions {trace}",
    "remarks": "remarks {trace}",
    "compare": "compare {trace} {trace}",
    "rewrites": "rewrites {trace}",
    "lineage": "lineage {trace}",
    "why": "query {trace} why --function=f --step=0 --line={line}",
}
WINDOW = "window"


def output_of(command: list[str]) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{shlex.join(command)} ended with status {result.returncode}:\n{result.stderr}")
    return result.stdout


def cpu_seconds(command: list[str]) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    output_of(command)
    return spent() - before


class Run:
    """One shape at one size."""

    def __init__(self, build: Path, shape: Shape, size: int, stem: Path) -> None:
        self.build = build
        self.cli = str(build / "bin/irstep-cli")
        self.trace = str(stem.with_suffix(".irtrace"))
        source = stem.with_suffix(".ll")
        source.write_text(shape.source(size))
        self.recording = cpu_seconds(
            [self.cli, *shape.command(size), str(source), "--remarks", f"--trace={self.trace}"]
        )
        steps = output_of([self.cli, "steps", self.trace, "--function=f", "--changed", "--json"])
        self.last: int = json.loads(steps.splitlines()[-1])["step"]
        code = output_of([self.cli, "show", self.trace, "--function=f", "--step=0"]).splitlines()
        calls = [number for number, line in enumerate(code, 1) if "call void" in line]
        self.line = calls[len(calls) // 2]

    def seconds(self, job: str) -> float:
        if job == WINDOW:
            report = output_of([str(self.build / "tests/bin/window_bench"), "--open", self.trace])
            return int(re.findall(r"CPU time until then +(\d+) ms", report)[0]) / 1000
        words = JOBS[job].split()
        facts = {"trace": self.trace, "last": self.last, "line": self.line}
        return cpu_seconds([self.cli, *(word.format(**facts) for word in words)])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    every = "repeatable; default: all"
    parser.add_argument("--shape", action="append", choices=SHAPES, help=every)
    parser.add_argument("--job", action="append", choices=[*JOBS, WINDOW], help=every)
    parser.add_argument("--repeats", type=int, default=1, metavar="N")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the inputs and traces")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    if not (arguments.build / "bin/irstep-cli").is_file():
        parser.error(f"{arguments.build} has no bin/irstep-cli: run scripts/build all")
    return arguments


def print_row(shape: str, job: str, usual: float, large: float) -> None:
    print(f"| {shape} | {job} | {usual:.2f} | {large:.2f} | {large / usual:.1f} |", flush=True)


def main() -> None:
    arguments = parse_arguments()
    jobs = arguments.job or [*JOBS, *([WINDOW] if "DISPLAY" in os.environ else [])]
    print(f"| shape | job | usual, s | {FACTOR} times, s | ratio |")
    print("| --- | --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as scratch:
        folder: Path = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.shape or SHAPES:
            shape = SHAPES[name]
            runs = [
                Run(arguments.build, shape, size, folder / f"{name}-{size}")
                for size in (shape.size, FACTOR * shape.size)
            ]
            print_row(name, "recording", *(run.recording for run in runs))
            for job in jobs:
                times = [min(run.seconds(job) for _ in range(arguments.repeats)) for run in runs]
                print_row(name, job, *times)


if __name__ == "__main__":
    main()
