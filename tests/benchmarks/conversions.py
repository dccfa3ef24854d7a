#!/usr/bin/env python3
"""Tries `count-to-for-each` on every block whose `count` is the length of a collection, by each way on in turn.

Usage: conversions.py BINARY REPOSITORY...

It prints each block's diff or refusal, then the figures. Nothing is written.
"""

import collections
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# `length(x)`, quoted or under a condition. A switch such as `length(x) > 0 ? 1 : 0` counts nothing.
COUNTED = re.compile(r'^  count\s*=\s*("\$\{)?(.*\?\s*)?length\((?!.*(\?|[<>=]=?\s*\d))')
WAYS = ["", "--assume-defaults", "--state-mv", "--no-moves", "--key count.index", "--key count.index --no-moves"]


def blocks(repository: Path) -> Iterator[str]:
    for file in sorted(repository.rglob("*.tf")):
        if file.is_file() and not file.is_symlink():
            for number, line in enumerate(file.read_text(errors="replace").splitlines(), 1):
                if COUNTED.match(line):
                    yield f"{file.relative_to(repository)}:{number}"


def convert(binary: Path, repository: Path, place: str) -> tuple[str, str]:
    for way in WAYS:
        command = [str(binary), "refactor", "count-to-for-each", place, "--diff", *way.split()]
        run = subprocess.run(command, cwd=repository, capture_output=True, text=True, check=False)
        # With no instance in sight there are no commands to print, and that is the last way.
        if run.returncode == 0 and (way != "--state-mv" or "terraform state mv" in run.stdout):
            return way or "moved blocks", run.stdout
    return "refused", run.stderr


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    totals: collections.Counter[str] = collections.Counter()
    for repository in map(Path, sys.argv[2:]):
        for place in blocks(repository):
            way, text = convert(binary, repository, place)
            totals[way] += 1
            print(f"=== {way}: {repository.name}/{place}\n{text}", flush=True)
    print(f"{totals.total() - totals['refused']} of {totals.total()} convert: {dict(totals)}")


if __name__ == "__main__":
    main()
