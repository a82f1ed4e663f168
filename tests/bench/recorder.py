#!/usr/bin/env python3
"""Measures recording beside bare opt or llc and beside -print-changed=quiet.

Makes its own inputs, so it needs `scripts/install bench`. Times are the median of interleaved
runs. Memory is the peak of the whole process tree, from a further run, because sampling it takes
time from a small machine.
"""

import argparse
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


@dataclass(frozen=True)
class Case:
    command: list[str]
    make_input: Callable[[Path], Path]


CASES = {
    "stb": Case(OPT, inputs.stb_image),
    "stb-g": Case(OPT, partial(inputs.stb_image, debug=True)),
    "regex": Case(OPT, inputs.regex),
    "loops": Case(OPT, inputs.loops),
    "gpu": Case(LLC, inputs.gpu_library),
    "stb-x10": Case(OPT, partial(inputs.stb_image, copies=10)),
    "gpu-x10": Case(LLC, partial(inputs.gpu_library, scale=10)),
}


@dataclass
class Variant:
    name: str
    command: list[str]
    output: Path
    log: Path
    # What it writes besides the compiler's output.
    record: Path | None
    seconds: list[float] = field(default_factory=list)

    def time(self) -> None:
        with self.log.open("wb") as log:
            start = time.perf_counter()
            status = subprocess.run(self.command, stderr=log, check=False).returncode
            self.seconds.append(time.perf_counter() - start)
        if status != 0:
            tail = self.log.read_bytes()[-2000:].decode(errors="replace")
            sys.exit(f"{shlex.join(self.command)} ended with status {status}:\n{tail}")


def variants_of(command: list[str], source: Path, cli: Path, folder: Path) -> list[Variant]:
    def variant(name: str, program: list[str], record: Path | None) -> Variant:
        output = folder / f"{name}.out"
        words = [*program, *command[1:], str(source), "-o", str(output)]
        return Variant(name, words, output, folder / f"{name}.log", record)

    stock = f"{command[0]}-22"
    trace = folder / "run.irtrace"
    return [
        variant("bare", [stock], None),
        variant("irstep", [str(cli), command[0], f"--trace={trace}"], trace),
        variant("print-changed", [stock, "-print-changed=quiet"], folder / "print-changed.log"),
    ]


def report(name: str, variants: list[Variant]) -> None:
    bare = statistics.median(variants[0].seconds)
    for variant in variants:
        seconds = statistics.median(variant.seconds)
        spread = f"{min(variant.seconds):.2f}-{max(variant.seconds):.2f}"
        written = f"{variant.record.stat().st_size / MEGABYTE:.1f}" if variant.record else ""
        memory = peak_memory(variant.command) / MEGABYTE
        print(
            f"| {name} | {variant.name} | {seconds:.2f} | {spread} | {seconds / bare:.2f} "
            f"| {memory:.0f} | {written} |",
            flush=True,
        )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=CASES, help="repeatable; default: all")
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
    names = arguments.case or ([] if arguments.llc else list(CASES))
    jobs = [(name, CASES[name].command, CASES[name].make_input(arguments.inputs)) for name in names]
    for path, *flags in map(shlex.split, arguments.llc):
        jobs.append((Path(path).name, ["llc", *flags], Path(path)))

    print("| input | run | seconds | range | × bare | peak MB | written MB |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    for name, command, source in jobs:
        with tempfile.TemporaryDirectory() as folder:
            variants = variants_of(command, source, arguments.cli.resolve(), Path(folder))
            bare, recorded = variants[:2]
            if arguments.no_print_changed:
                variants = [bare, recorded]
            for _ in range(arguments.repeats):
                for variant in variants:
                    variant.time()
            if recorded.output.read_bytes() != bare.output.read_bytes():
                sys.exit(f"{name}: the output while recording is not that of stock LLVM")
            report(name, variants)


if __name__ == "__main__":
    main()
