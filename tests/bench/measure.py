"""The memory of a process and all its descendants, on Linux."""

import os
import subprocess
import time
from pathlib import Path

SAMPLE_SECONDS = 0.01


def read_about(process: int, name: str) -> str:
    try:
        return Path(f"/proc/{process}/{name}").read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return ""  # It has just ended.


def tree_memory(root: int) -> int:
    """In bytes. Pages that processes share count once, where a sum of resident sizes would not."""
    children: dict[int, list[int]] = {}
    for process in (int(name) for name in os.listdir("/proc") if name.isdigit()):
        if fields := read_about(process, "stat").rpartition(")")[2].split():
            children.setdefault(int(fields[1]), []).append(process)
    tree = [root]
    for process in tree:
        tree.extend(children.get(process, []))
    lines = [line for process in tree for line in read_about(process, "smaps_rollup").splitlines()]
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("Pss:"))


def peak_memory(command: list[str]) -> int:
    """Runs a command, and gives the most bytes that its process tree held at once."""
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    peak = 0
    while True:
        ended, status, usage = os.wait4(process.pid, os.WNOHANG)
        if ended:
            process.returncode = os.waitstatus_to_exitcode(status)
            break
        peak = max(peak, tree_memory(process.pid))
        time.sleep(SAMPLE_SECONDS)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    # The kernel knows the peak of the largest process exactly, even between two samples.
    return max(peak, usage.ru_maxrss * 1024)
