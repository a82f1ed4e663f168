"""Fails unless each rule of `irstep-cli rules` decided something in a trace that a lit test left.

A trace counts if it is still there when the test ends, so give each a name of its own.
Usage: reached_rules.py IRSTEP-CLI FOLDER
"""

import json
import subprocess
import sys
from pathlib import Path

MAGIC = b"IRSTEP\x1a\n"


def rules_in(*command: str) -> set[str]:
    output = subprocess.run([*command, "--json"], capture_output=True, check=False).stdout
    return {row["rule"] for row in map(json.loads, output.splitlines()) if not row.get("remark")}


def main(cli: str, folder: str) -> int:
    listed = rules_in(cli, "rules")
    traces = [f for f in Path(folder).rglob("*") if f.is_file() and f.read_bytes().startswith(MAGIC)]
    reached = set().union(*(rules_in(cli, "decisions", str(trace)) for trace in traces))
    for rule in sorted(listed - reached):
        print(f"no lit test records a decision of {rule}")
    for rule in sorted(reached - listed):
        print(f"{rule} decides, but its pass does not list it")
    print(f"{len(listed & reached)} of {len(listed)} rules are reached in {len(traces)} traces")
    return 0 if listed and listed == reached else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
