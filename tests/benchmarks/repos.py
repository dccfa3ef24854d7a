#!/usr/bin/env python3
"""Counts what `tfeach check` finds in the repositories of tests/repos.tsv, and prints a Markdown table."""

import argparse
import csv
import json
import subprocess
from collections import Counter
from pathlib import Path


def clone(name: str, commit: str, folder: Path) -> None:
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    url = f"https://github.com/{name}"
    subprocess.run(["git", "-C", folder, "fetch", "--quiet", "--depth=1", url, commit], check=True)
    subprocess.run(["git", "-C", folder, "checkout", "--quiet", commit], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, help="a folder for them; those that it lacks are cloned")
    parser.add_argument("--tfeach", type=Path, default=Path("target/release/tfeach"))
    options = parser.parse_args()
    with (Path(__file__).parent.parent / "repos.tsv").open() as listing:
        rows = list(csv.DictReader(listing, delimiter="\t"))
    totals: Counter[str] = Counter()
    for row in rows:
        folder = options.repositories / row["repo"].replace("/", "+")
        if not folder.exists():
            clone(row["repo"], row["commit"], folder)
        command = [options.tfeach.resolve(), "check", "--format", "json", "--hints"]
        report = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        totals.update(finding["severity"] for finding in json.loads(report.stdout) if finding["rule"] != "unchecked")
    lines = sum(int(row["tf_lines"]) for row in rows)
    print("| Repositories | Lines | Errors | Warnings | Hints |\n|---|---|---|---|---|")
    print(f"| {len(rows)} | {lines:,} | {totals['error']} | {totals['warning']} | {totals['hint']} |")


if __name__ == "__main__":
    main()
