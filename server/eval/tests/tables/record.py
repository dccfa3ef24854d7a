#!/usr/bin/env python3
"""Rewrites each line of the given tables as `EXPRESSION => ANSWER`, asking the `terraform` on PATH.

Write a new case as a bare expression. `pending(TYPE)` is a value that is not known until apply.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

STRING = r'"(?:[^"\\]|\\.)*"'
UNKNOWN = "(known after apply)"


def console(expressions: list[str], *queries: str) -> list[str]:
    """The output of each query, in which `local.all` is a tuple of the expressions."""
    items = "".join(f"{it},\n" for it in expressions).replace("pending(", "convert(var.unset, ")
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "main.tf").write_text(f'variable "unset" {{}}\nlocals {{\nall = [\n{items}]\n}}\n')
        command = ["terraform", "console", "-no-color"]
        runs = [
            subprocess.run(command, input=it, cwd=directory, capture_output=True, text=True, check=False)
            for it in queries
        ]
    for run in runs:
        if run.returncode or "Error: " in run.stderr:
            sys.exit(run.stderr)
    return [run.stdout for run in runs]


def items(printed: str, indent: int) -> list[str]:
    """The items of a printed tuple, each on one line."""
    heredoc = r"<<-EOT\n( *)(.*?)\n\1EOT"
    printed = re.sub(
        heredoc, lambda it: json.dumps(it[2].replace("\n" + it[1], "\n"), ensure_ascii=False), printed, flags=re.DOTALL
    )
    found: list[str] = []
    for line in printed.splitlines():
        if re.match(rf" {{{indent}}}[^ \]}})]", line):
            found.append("")
        if line.startswith(" " * indent):
            text = line.strip()
            found[-1] += text + " " if text[-1] in "[{(" else text.removesuffix(",") + ", "
    return [it.removesuffix(", ") for it in found]


def rewritten(text: str, rules: list[tuple[str, str]]) -> str:
    """Applies the rules outside of strings."""
    pieces = re.split(f"({STRING})", text)
    for pattern, replacement in [*rules, (r"([\[{(]) ", r"\1"), (r", ([\]})])", r"\1")]:
        pieces[::2] = [re.sub(pattern, replacement, piece) for piece in pieces[::2]]
    return "".join(pieces)


def short_value(text: str) -> str:
    rules = [
        (r" ?/\*.*?\*/", ""),
        (re.escape(UNKNOWN), "?"),
        (r"\(sensitive value\)", "sensitive"),
        (r"to[a-z]+\(|\)", ""),
    ]
    return rewritten(text, rules)


def short_type(text: str) -> str:
    rules = [(r"(tuple|object)\((?=[\[{])", ""), (r"([\]}])\)", r"\1"), (r"\bdynamic\b", "any"), (":", " =")]
    return rewritten(text, rules)


def answers(expressions: list[str]) -> list[str]:
    [verdicts] = console(
        [f"can([{it}]) ? true : false" for it in expressions], "[for it in local.all : nonsensitive(it)]"
    )
    works = [verdict != "false" for verdict in items(verdicts, 2)]
    working = [it for it, ok in zip(expressions, works, strict=True) if ok]
    values, types = console(working, "local.all", "type(local.all)")
    found = iter(zip(items(values, 2), items(types, 4), strict=True))
    pairs = [next(found) if ok else None for ok in works]
    return [f"{short_value(pair[0])} : {short_type(pair[1])}" if pair else "error" for pair in pairs]


def record(table: Path) -> None:
    lines = table.read_text().splitlines()
    cases = {
        number: line.rsplit(" => ", 1)[0] for number, line in enumerate(lines) if line and not line.startswith("#")
    }
    for (number, expression), answer in zip(cases.items(), answers(list(cases.values())), strict=True):
        lines[number] = f"{expression} => {answer}"
    table.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        record(Path(name))
