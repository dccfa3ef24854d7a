#!/usr/bin/env python3
"""Measures `tfeach impact` on the history of real repositories. It works on a clone, and leaves the one given alone.

moves    For each commit of tests/real-moves.tsv, takes out the authors' new `moved` blocks and has them written again.
history  Prints what is called avoidable in each of the last commits that touch Terraform's files.
"""

import argparse
import csv
import json
import re
import subprocess
import tempfile
from pathlib import Path

MOVED = re.compile(r"^moved\s*\{\n(.*?)^\}\n?", re.MULTILINE | re.DOTALL)
# The folder of its module, `from` and `to`.
Move = tuple[Path, str, str]


def git(clone: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, text=True, check=False).stdout


def move_of(file: Path, block: re.Match[str]) -> Move:
    ends = dict(re.findall(r"^\s*(from|to)\s*=\s*(.+?)\s*$", block[1], re.MULTILINE))
    return file.parent, ends.get("from", ""), ends.get("to", "")


def moves_in(clone: Path) -> set[Move]:
    return {move_of(file, it) for file in clone.rglob("*.tf") if file.exists() for it in MOVED.finditer(file.read_text())}


def take_out(clone: Path, moves: set[Move]) -> None:
    for file in {file for folder, _, _ in moves for file in folder.glob("*.tf")}:
        text = file.read_text()
        for block in reversed([it for it in MOVED.finditer(text) if move_of(file, it) in moves]):
            text = text[: block.start()] + text[block.end() :]
        file.write_text(text)


def agrees(wide: Move, narrow: Move) -> bool:
    """Whether the second move is the first, or a part of it."""
    rest = narrow[1].removeprefix(wide[1])
    return wide[0] == narrow[0] and rest != narrow[1] and rest[:1] in ".[" and narrow[2] == wide[2] + rest


def measure_moves(tfeach: Path, clone: Path) -> None:
    with (Path(__file__).parent.parent / "real-moves.tsv").open() as listing:
        rows = list(csv.DictReader(listing, delimiter="\t"))
    total = back = written = wrong = 0
    for commit in dict.fromkeys(row["commit"] for row in rows):
        folders = [row["directory"] for row in rows if row["commit"] == commit]
        git(clone, "checkout", "--force", f"{commit}^")
        earlier = moves_in(clone)
        git(clone, "checkout", "--force", commit)
        theirs = {it for it in moves_in(clone) - earlier if str(it[0].relative_to(clone)) in folders}
        take_out(clone, theirs)
        before = moves_in(clone)
        command = [str(tfeach), "impact", "--base", "HEAD^", "--fix", "--unsafe-fixes"]
        subprocess.run(command, cwd=clone, capture_output=True, check=False)
        ours = {it for it in moves_in(clone) - before if str(it[0].relative_to(clone)) in folders}
        missed, other = (
            sorted(it for it in own if not any(agrees(it, rival) or agrees(rival, it) for rival in rivals))
            for own, rivals in ((theirs, ours), (ours, theirs))
        )
        for verdict, moves in (("missed", missed), ("other", other)):
            for _, old, new in moves:
                print(f"{commit[:8]} {verdict}: {old} -> {new}")
        total, back = total + len(theirs), back + len(theirs) - len(missed)
        written, wrong = written + len(ours), wrong + len(other)
    print(f"{back} of {total} came back; {wrong} of the {written} that were written are not the authors'")


def read_history(tfeach: Path, clone: Path, count: int) -> None:
    commits = git(clone, "log", "--no-merges", f"-{count}", "--format=%H", "--", "*.tf", "*.tfvars", "*.hcl").split()
    for commit in commits:
        git(clone, "checkout", "--force", commit)
        command = [str(tfeach), "impact", "--base", "HEAD^", "--format", "sarif"]
        output = subprocess.run(command, cwd=clone, capture_output=True, text=True, check=False)
        if "internal error" in output.stderr:
            print(commit[:8], output.stderr)
        for result in json.loads(output.stdout)["runs"][0]["results"] if output.stdout else []:
            if result["level"] == "warning":
                print(commit[:8], result["message"]["text"].replace("\n", "\n    "))
    print(f"{len(commits)} commits")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["moves", "history"])
    parser.add_argument("repository", type=Path, help="a clone with its history")
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--tfeach", type=Path, default=Path("target/release/tfeach"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch).resolve()
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", options.repository, clone], check=True)
        if options.measure == "moves":
            measure_moves(options.tfeach.resolve(), clone)
        else:
            read_history(options.tfeach.resolve(), clone, options.commits)


if __name__ == "__main__":
    main()
