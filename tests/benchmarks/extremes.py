#!/usr/bin/env python3
"""Measures tfeach on generated projects at its limits, and prints Markdown tables. Linux only.

findings  Processor time of `check` and `check --fix` where a folder has hundreds of findings, and ten times as many.
memory    Peak memory on files just under the size limit.
"""

import argparse
import itertools
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

FILE_BYTES = (32 << 20) - 4096
# The pieces of each file. Large ones are never held whole, since a child's peak memory starts at its parent's.
Files = dict[str, Iterable[str]]

HOSTS = 'resource "terraform_data" "host" {\n  for_each = toset(["web", "api"])\n}\n'
RULE = '{{ source = "10.{1}.0.0/16", ports = [80, 443], note = "allows the traffic of rule {0}" }}'
JSON_RULE = '{{ "source": "10.{1}.0.0/16", "ports": [80, 443], "note": "allows the traffic of rule {0}" }}'
RULES_TYPE = "map(object({ source = string, ports = set(number), note = optional(string) }))"


def repeated(piece: str, count: int) -> Iterator[str]:
    return (piece.format(n, n % 256) for n in range(count))


def filled(start: str, piece: str, end: str, size: int = FILE_BYTES) -> Iterator[str]:
    yield start
    for text in repeated(piece, size):
        size -= len(text)
        if size < 0:
            break
        yield text
    yield end


def blocks(start: str, block: str) -> Callable[[int], Files]:
    return lambda count: {"main.tf": itertools.chain([start], repeated(block, count))}


def template(line: str) -> Callable[[int], Files]:
    main = 'output "script" {\n  value = templatefile("run.sh.tftpl", { name = "web", ports = [80] })\n}\n'
    return lambda count: {"main.tf": [main], "run.sh.tftpl": repeated(line, count)}


def reader(value: str, start: str = "") -> list[str]:
    return [f'{start}output "sources" {{\n  value = length([for rule in {value} : rule])\n}}\n']


def variable(declaration: str) -> list[str]:
    return reader("var.rules", f'variable "rules" {{\n  {declaration}\n}}\n')


FINDINGS = {
    "a list for `for_each`": blocks("", 'resource "terraform_data" "zone_{0}" {{\n  for_each = ["a", "b"]\n}}\n'),
    "wrong imports": blocks(HOSTS, 'import {{\n  to = terraform_data.host["web{0}"]\n  id = "{0}"\n}}\n'),
    "wrong keys": blocks(HOSTS, 'output "id_{0}" {{\n  value = terraform_data.host["db-{0}"].id\n}}\n'),
    "misspelt keys": blocks(HOSTS, 'output "id_{0}" {{\n  value = terraform_data.host["wbe"].id\n}}\n'),
    "fixes that fail": blocks("", 'resource "terraform_data" "zone_{0}" {{\n  for_each = [[], null, 1]\n}}\n'),
    "code that plans": blocks("", 'output "same_{0}" {{\n  value = tolist(["a"]) == []\n}}\n'),
    "shell variables in a template": template("echo ${{HOME_{0}}} ${{name}}\n"),
    "shell defaults in a template": template("echo ${{PORT_{0}:-80}} ${{name}}\n"),
    "lists in a template": template("listen {0} ${{ports}}\n"),
}

MEMORY: dict[str, Callable[[], Files]] = {
    "`.tf`, blocks": lambda: {
        "main.tf": filled("", 'resource "terraform_data" "rule_{0}" {{\n  input = ' + RULE + "\n}}\n", "")
    },
    "`.tf`, locals": lambda: {"main.tf": filled("locals {\n", "  rule_{0} = " + RULE + "\n", "}\n")},
    "`.tf.json`": lambda: {"main.tf.json": filled('{"locals": {\n', '"rule_{0}": ' + JSON_RULE + ",\n", '"a": 1}}')},
    "`.tfvars`": lambda: {
        "main.tf": variable(f"type = {RULES_TYPE}"),
        "terraform.tfvars": filled("rules = {\n", "  rule-{0} = " + RULE + "\n", "}\n"),
    },
    "`.tfvars.json`": lambda: {
        "main.tf": variable(f"type = {RULES_TYPE}"),
        "terraform.tfvars.json": filled('{"rules": {\n', '"rule-{0}": ' + JSON_RULE + ",\n", '"a": null}}'),
    },
    "JSON": lambda: {
        "main.tf": reader('jsondecode(file("rules.json"))'),
        "rules.json": filled("[\n", JSON_RULE + ",\n", "null]"),
    },
    "YAML": lambda: {
        "main.tf": reader('yamldecode(file("rules.yaml"))'),
        "rules.yaml": filled("", "rule-{0}:\n  source: 10.{1}.0.0/16\n  ports: [80, 443]\n  note: rule {0}\n", ""),
    },
    "CSV": lambda: {
        "main.tf": reader('csvdecode(file("rules.csv"))'),
        "rules.csv": filled("source,port,note\n", "10.{1}.0.0/16,443,allows the traffic of rule {0}\n", ""),
    },
    "`.tf`, only digits": lambda: {"main.tf": filled("locals {\n  a = [", "1,", "]\n}\n")},
    "`.tf`, empty blocks": lambda: {"main.tf": filled("", 'data "a" "b{0}" {{}}\n', "")},
    "`.tf`, only mistakes": lambda: {"main.tf": filled("", "a\n", "")},
    "`.tfvars`, small objects": lambda: {
        "main.tf": variable("type = list(object({ a = string }))"),
        "terraform.tfvars": filled("rules = [", "{{ a = {0} }},\n", "]\n"),
    },
    "`.tfvars.json`, only digits": lambda: {
        "main.tf": variable(""),
        "terraform.tfvars.json": filled('{"rules": [', "1,", "1]}"),
    },
    "JSON, small objects": lambda: {
        "main.tf": reader('jsondecode(file("rules.json"))'),
        "rules.json": filled("[", '{{"a":1}},', "1]"),
    },
    "YAML, one line": lambda: {"main.tf": reader('yamldecode(file("a.yaml"))'), "a.yaml": filled("[", "[],", "]")},
    "CSV, one line": lambda: {"main.tf": reader('csvdecode(file("a.csv"))'), "a.csv": filled("", "{0},", "\n")},
    "a template": lambda: {
        "main.tf": ['output "text" {\n  value = templatefile("a.tftpl", { a = 1 })\n}\n'],
        "a.tftpl": filled("", "${{a}}\n", ""),
    },
}


def untyped() -> Files:
    rules = filled("rules = {\n", "  rule-{0} = " + RULE + "\n", "}\n", 20_000_000)
    return {"main.tf": variable(""), "terraform.tfvars": rules}


def write(folder: Path, files: Files) -> None:
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    for name, pieces in files.items():
        with (folder / name).open("w") as file:
            file.writelines(pieces)


def measure(command: list[str], files: Files) -> tuple[float, float]:
    """The processor time in seconds, and the peak memory in MiB."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), files)
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise RuntimeError(f"{command} ended with status {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def findings(tfeach: str, count: int) -> None:
    print(f"| Findings | Command | {count:,} | {count * 10:,} | Grows |\n|---|---|---|---|---|")
    for name, make in FINDINGS.items():
        for arguments in (["check"], ["check", "--fix"], ["check", "--fix", "--unsafe-fixes"]):
            few, many = (measure([tfeach, *arguments], make(size))[0] for size in (count, count * 10))
            times = f"{few * 1000:,.0f} ms | {many * 1000:,.0f} ms | {many / few:.1f}x"
            print(f"| {name} | `{' '.join(arguments)}` | {times} |", flush=True)


def memory(tfeach: str) -> None:
    print("| File | Peak memory | Processor time |\n|---|---|---|")
    runs = [(name, ["check"], make) for name, make in MEMORY.items()]
    runs.append(("`infer-type` on 20 MB", ["refactor", "infer-type", "main.tf:1"], untyped))
    for name, arguments, make in runs:
        seconds, peak = measure([tfeach, *arguments], make())
        print(f"| {name} | {peak:,.0f} MiB | {seconds:.1f} s |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["findings", "memory"])
    parser.add_argument("--count", type=int, default=200, help="the smaller number of findings")
    parser.add_argument("--tfeach", type=Path, default=Path("target/release/tfeach"))
    options = parser.parse_args()
    if options.measure == "findings":
        findings(str(options.tfeach.resolve()), options.count)
    else:
        memory(str(options.tfeach.resolve()))


if __name__ == "__main__":
    main()
