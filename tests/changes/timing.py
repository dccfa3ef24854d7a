#!/usr/bin/env python3
"""Time `tfeach impact` beside `terraform plan -refresh=false`, on the cases that use aws.

usage: unshare -n timing.py TFEACH

Needs `terraform` and `git` on PATH, and TF_MIRROR as record.py does. The namespace keeps the provider off the network.
"""

import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from record import BadCase, prepare, run, write_settings


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def time_terraform(case: Path, scratch: Path) -> float:
    write_settings(scratch)
    work = scratch / "after"
    work.mkdir()
    shutil.copy(case / "before.tfstate", work / "terraform.tfstate")
    prepare(case / "after", work)
    return median_seconds(lambda: run(work, "plan", "-refresh=false"), 1)


def time_tfeach(case: Path, scratch: Path, tfeach: Path) -> float:
    before, after = (shutil.copytree(case / side, scratch / "git" / side) for side in ("before", "after"))
    git = ["git", "-c", "user.name=timing", "-c", "user.email=timing@example.com"]
    for arguments in ["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message=before"]:
        subprocess.run([*git, *arguments], cwd=before, check=True)
    (before / ".git").rename(after / ".git")
    command = [str(tfeach), "impact", "--fail-on", "never"]
    return median_seconds(lambda: subprocess.run(command, cwd=after, stdout=subprocess.DEVNULL, check=True), 9)


def main() -> None:
    if len(sys.argv) != 2 or [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit(__doc__)
    for case in sorted(it.parent for it in Path(__file__).resolve().parent.glob("*/verdict.json")):
        if not any('provider "aws"' in file.read_text() for file in (case / "after").glob("*.tf")):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            try:
                theirs = time_terraform(case, Path(scratch))
            except BadCase:
                print(f"| {case.name} | | fails, or has to ask AWS | |", flush=True)
                continue
            ours = time_tfeach(case, Path(scratch), Path(sys.argv[1]).resolve())
        print(f"| {case.name} | {ours * 1000:.1f} ms | {theirs * 1000:,.0f} ms | {theirs / ours:.0f}x |", flush=True)


if __name__ == "__main__":
    main()
