#!/usr/bin/env python3
"""Times `check` of stb_image, and `check` and then `reduce` of known miscompiles.

Each is set beside the bare tool on the same input. Fails if a second reduction, with one job,
gives another test. Makes its own input, so it needs `scripts/install bench`.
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
from pathlib import Path
from typing import Any

import inputs

ROOT = Path(__file__).resolve().parents[2]
MISCOMPILES = [
    "value-lowest-bit.ll",
    "fp-wide-exponent.ll",
    "poison-default-arm.ll",
    "ub-window-test.ll",
    "loop-ring-tiles.ll",
    "field-of-sign.ll",
    "clamped-distance.ll",
]
BARE_REPEATS = 3


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    return time.perf_counter() - start, done.stdout


def ask(cli: Path, words: list[str]) -> tuple[float, dict[str, Any]]:
    seconds, output = timed([str(cli), *words, "--json"])
    if not output:
        sys.exit(f"irstep-cli {shlex.join(words)} gave no report")
    return seconds, json.loads(output.splitlines()[-1])


def record(cli: Path, command: list[str], trace: Path) -> float:
    """Gives the seconds of the bare tool."""
    tool, *flags = [*command, "-o", "/dev/null"]
    inputs.output_of([str(cli), tool, *flags, f"--trace={trace}"])
    return statistics.median(timed([f"{tool}-22", *flags])[0] for _ in range(BARE_REPEATS))


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_check(cli: Path, source: Path, folder: Path) -> None:
    trace = folder / "stb.irtrace"
    bare = record(cli, ["opt", "-O2", str(source)], trace)
    start = cpu_seconds()
    seconds, report = ask(cli, ["check", str(trace)])
    if report["verdict"] != "no-fault-found":
        sys.exit(report["summary"])
    print("| input | bare | `check` | × bare | CPU | steps | inputs |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    print(
        f"| `stb` | {bare:.2f} s | {seconds:.1f} s | {seconds / bare:.1f} "
        f"| {cpu_seconds() - start:.1f} s | {report['checked']:,} | {report['inputs']:,} |\n",
        flush=True,
    )


def measure_reduction(cli: Path, source: Path, folder: Path) -> None:
    line = source.read_text().split("RUN:")[1].splitlines()[0].split("|")[0]
    command = [str(source) if word == "%s" else word for word in shlex.split(line)]
    trace = folder / "fault.irtrace"
    bare = record(cli, command, trace)
    checking, report = ask(cli, ["check", str(trace)])
    if report["verdict"] != "miscompile":
        print(f"| `{source.name}` | {report['verdict']} | | | | | |")
        return
    test = folder / f"reduced-{source.name}"
    reducing, result = ask(cli, ["reduce", str(trace), "-o", str(test)])
    first = test.read_text()
    ask(cli, ["reduce", str(trace), "-o", str(test), "--jobs=1"])
    if test.read_text() != first:
        sys.exit(f"{source.name}: a second reduction gave another test")
    print(
        f"| `{source.name}` | `{result['pass']}` | {checking:.1f} s | {reducing:.1f} s "
        f"| {(checking + reducing) / bare:.0f} "
        f"| {result['instructions_before']} | {result['instructions_after']} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", type=Path, help="files with a RUN line, to reduce")
    parser.add_argument("--only", choices=["check", "reduce"])
    parser.add_argument("--cli", type=Path, default=ROOT / "build/bin/irstep-cli")
    parser.add_argument("--inputs", type=Path, default=ROOT / "build/bench", help="kept for reuse")
    arguments = parser.parse_args()
    if not arguments.cli.is_file():
        parser.error(f"{arguments.cli} is not there: run scripts/build")
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "reduce":
            arguments.inputs.mkdir(parents=True, exist_ok=True)
            measure_check(arguments.cli, inputs.stb_image(arguments.inputs), Path(folder))
        if arguments.only != "check":
            print("| input | pass | `check` | `reduce` | both, × bare | instructions | left |")
            print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
            for source in arguments.faults or [ROOT / "tests/faults" / name for name in MISCOMPILES]:
                measure_reduction(arguments.cli, source, Path(folder))


if __name__ == "__main__":
    main()
