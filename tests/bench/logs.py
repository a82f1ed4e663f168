#!/usr/bin/env python3
"""Times the import of stb_image's log at -O2, and holds it against a recording of the same run."""

import argparse
import difflib
import json
import os
import subprocess
import time
from collections import Counter, defaultdict
from pathlib import Path

import inputs

ROOT = Path(__file__).resolve().parents[2]


def changed_passes(cli: str, trace: Path) -> dict[str, list[str]]:
    listing = inputs.output_of([cli, "steps", str(trace), "--changed", "--json"])
    passes: dict[str, list[str]] = defaultdict(list)
    for step in map(json.loads, listing.splitlines()):
        if step["function"] and step["step"] != 0:
            passes[step["function"]].append("(deletion)" if step["deleted"] else step["pass"])
    return passes


def measure_import(cli: str, log: Path, trace: Path) -> None:
    start = time.monotonic()
    process = subprocess.Popen([cli, "import", str(log), f"--trace={trace}"])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    print(
        f"log {log.stat().st_size / 1e6:.0f} MB, trace {trace.stat().st_size / 1e6:.1f} MB, "
        f"{usage.ru_utime + usage.ru_stime:.2f} s of CPU, {time.monotonic() - start:.2f} s in all, "
        f"{usage.ru_maxrss / 1024:.0f} MB of memory"
    )


def compare(recorded: dict[str, list[str]], imported: dict[str, list[str]]) -> None:
    missing: Counter[str] = Counter()
    extra: Counter[str] = Counter()
    functions = recorded.keys() | imported.keys()
    for function in functions:
        ours, theirs = recorded.get(function, []), imported.get(function, [])
        matcher = difflib.SequenceMatcher(None, ours, theirs, autojunk=False)
        for tag, start, end, other_start, other_end in matcher.get_opcodes():
            if tag != "equal":
                missing.update(ours[start:end])
                extra.update(theirs[other_start:other_end])
    same = sum(recorded.get(name) == imported.get(name) for name in functions)
    total = sum(map(len, recorded.values()))
    print(f"{same} of {len(functions)} functions have the same sequence")
    print(f"{total - missing.total()} of {total} recorded changes are in the import")
    print(f"only recorded: {dict(missing.most_common())}")
    print(f"only imported: {dict(extra.most_common())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flags", nargs="*", default=["-print-changed"], help="for opt, after --")
    parser.add_argument("--cli", default=str(ROOT / "build/bin/irstep-cli"))
    parser.add_argument("--folder", type=Path, default=ROOT / "build/bench")
    parser.add_argument("--input", type=Path, help="other IR than stb_image")
    arguments = parser.parse_args()
    folder: Path = arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    source = arguments.input or inputs.stb_image(folder)
    command = ["-O2", "-disable-output", str(source)]
    log = folder / f"{source.stem}{''.join(arguments.flags)}.log"
    if not log.exists():
        with log.open("wb") as output:
            subprocess.run(["opt-22", *command, *arguments.flags], stderr=output, check=True)
    imported, recorded = folder / "imported.irtrace", folder / "recorded.irtrace"
    measure_import(arguments.cli, log, imported)
    subprocess.run([arguments.cli, "opt", *command, f"--trace={recorded}"], check=True)
    compare(changed_passes(arguments.cli, recorded), changed_passes(arguments.cli, imported))


if __name__ == "__main__":
    main()
