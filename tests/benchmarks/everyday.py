#!/usr/bin/env python3
"""Times each everyday request straight after an edit, in files drawn from the repositories below a folder."""

import argparse
import random
import re
import statistics
from collections import defaultdict
from pathlib import Path

from client import Client

# A name, the request, and a pattern at whose end the cursor stands.
REQUESTS = [
    ("Completion of resource types", "completion", r'(?m)^resource "[a-z]+_'),
    ("Completion of arguments", "completion", r'(?m)^(resource|module) ".*\{\r?\n  '),
    ("Completion after `var.` or `local.`", "completion", r"\b(var|local)\."),
    ("Completion of an expression", "completion", r"= (?=var\.)"),
    ("Signature help", "signatureHelp", r"\b(merge|lookup|format|try|length)\("),
    ("Hover on an argument", "hover", r'(?m)^resource ".*\{\r?\n  (?=\w)'),
    ("Formatting", "formatting", ""),
    ("Document symbols", "documentSymbol", ""),
    ("Workspace symbols", None, ""),
    ("Folding", "foldingRange", ""),
    ("Links", "documentLink", ""),
    ("Semantic tokens", "semanticTokens/full", ""),
]


def time_file(client: Client, file: Path, times: dict[str, list[float]]) -> None:
    text, top = file.read_bytes().decode(errors="replace").removeprefix("\ufeff"), "#\n"
    client.open(file, top + text)
    for name, method, pattern in REQUESTS:
        if not (found := re.search(pattern, text)):
            continue
        before = text[: found.end()]
        position = {"line": before.count("\n") + 1, "character": len(before.rpartition("\n")[2])}
        options = {"tabSize": 2, "insertSpaces": True}
        parameters = {"textDocument": {"uri": file.as_uri()}, "position": position, "options": options, "query": "vpc"}
        client.settle()
        client.replace_start(file, top, top := "#" + top, text)
        seconds, answer = client.request(f"textDocument/{method}" if method else "workspace/symbol", parameters)
        assert "result" in answer, (file, name, answer)
        times[name].append(seconds * 1000)
    client.notify("textDocument/didClose", {"textDocument": {"uri": file.as_uri()}})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, help="the folder that repos.py fills")
    parser.add_argument("--tfeach", type=Path, default=Path("target/release/tfeach"))
    parser.add_argument("--files", type=int, default=3, help="how many of each repository")
    options = parser.parse_args()
    times: dict[str, list[float]] = defaultdict(list)
    for folder in sorted(options.repositories.resolve().iterdir()):
        files = sorted(it for it in folder.rglob("*.tf") if it.is_file() and b'resource "' in it.read_bytes())
        client = Client([str(options.tfeach.resolve()), "server"], folder)
        for file in random.Random(1).sample(files, min(options.files, len(files))):
            time_file(client, file, times)
        client.close()
    print("| Request | Asked | Median, ms | 95th percentile | Slowest |\n|---|---|---|---|---|")
    for name, _, _ in REQUESTS:
        median, high = statistics.median(times[name]), statistics.quantiles(times[name], n=20)[-1]
        print(f"| {name} | {len(times[name])} | {median:.1f} | {high:.1f} | {max(times[name]):.1f} |")


if __name__ == "__main__":
    main()
