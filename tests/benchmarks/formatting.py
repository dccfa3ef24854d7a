#!/usr/bin/env python3
"""Compares the server's formatting with `terraform fmt` on every file below a folder, as it is and spoilt."""

import argparse
import hashlib
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from client import Client, Json

ENDINGS = (".tf", ".tofu", ".tfvars", ".tftest.hcl", ".tofutest.hcl")
MARK = "\ufeff"
SAMPLE = 100


def spoilt(text: str) -> str:
    """Gives each run of blanks another length, and adds some beside punctuation and at the ends of lines."""
    draw = random.Random(text)
    text = re.sub(r"[ \t]+", lambda _: draw.choice([" ", "  ", "\t", "     "]), text)
    text = re.sub(r"(?m)^[ \t]+| ?= ", lambda found: draw.choice([found[0], found[0].strip()]), text)
    return re.sub(r"[(\[,{]|[)\]}](?=\r?\n)", lambda found: found[0] + draw.choice(["", " "]), text)


def through_input(text: str) -> str | None:
    done = subprocess.run(["terraform", "fmt", "-"], input=text.encode(), capture_output=True, check=False)
    return done.stdout.decode() if done.returncode == 0 else None


def by_terraform(texts: list[str], cache: Path) -> list[str | None]:
    """Formats copies in one run, since a run for each text takes an hour. `None` stands for a syntax error."""
    copies = [cache / f"{hashlib.sha256(text.encode()).hexdigest()}.tf" for text in texts]
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        fresh = {copy.name: text for copy, text in zip(copies, texts, strict=True) if not copy.exists()}
        for name, text in fresh.items():
            Path(scratch, name).write_bytes(text.encode())
        errors = subprocess.run(["terraform", "fmt", "-no-color"], cwd=scratch, capture_output=True, check=False).stderr
        for name in set(re.findall(r"[0-9a-f]{64}\.tf", errors.decode())):
            (cache / name).with_suffix(".error").touch()
        for name in fresh:
            Path(scratch, name).rename(cache / name)
    results = [None if copy.with_suffix(".error").exists() else copy.read_bytes().decode() for copy in copies]
    # Standard output always gets a last line end.
    return [text if text is None or text.endswith("\n") else text + "\n" for text in results]


def applied(text: str, edits: list[Json]) -> str:
    units = text.encode("utf-16-le")
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line.encode("utf-16-le")))
    for edit in reversed(edits):
        start, end = (starts[it["line"]] + 2 * it["character"] for it in (edit["range"]["start"], edit["range"]["end"]))
        units = units[:start] + edit["newText"].encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")


def by_server(client: Client, file: Path, text: str) -> str | None:
    client.open(file, text)
    options = {"tabSize": 4, "insertSpaces": True}
    _, answer = client.request("textDocument/formatting", {"textDocument": {"uri": file.as_uri()}, "options": options})
    return None if answer["result"] is None else applied(text, answer["result"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, help="the folder that repos.py fills")
    parser.add_argument("cache", type=Path, help="a folder for Terraform's results")
    parser.add_argument("--tfeach", type=Path, default=Path("target/release/tfeach"))
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    files = sorted(it for it in options.repositories.rglob("*") if it.name.endswith(ENDINGS) and it.is_file())
    # An editor keeps a byte order mark out of its buffer.
    originals = [file.read_bytes().decode(errors="replace").removeprefix(MARK) for file in files]
    texts = originals + [spoilt(text) for text in originals]
    wanted = by_terraform(texts, options.cache)
    for position in random.Random(1).sample(range(len(texts)), min(SAMPLE, len(texts))):
        assert through_input(texts[position]) == wanted[position], (files * 2)[position]
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        client = Client([str(options.tfeach.resolve()), "server"], Path(scratch))
        for position, (file, text, expected) in enumerate(zip(files * 2, texts, wanted, strict=True)):
            kind = "as it is" if position < len(files) else "spoilt"
            # A values file is formatted like any other, and with no module beside it there is nothing to analyse.
            is_same = by_server(client, Path(scratch, "copy.tfvars"), text) == expected
            outcome = "has a syntax error" if expected is None else "stays" if expected == text else "changes"
            totals[f"{kind}, {outcome}: {'same' if is_same else 'DIFFERENT'}"] += 1
            if not is_same:
                print(f"{file} ({kind}) differs")
        client.close()
    print(*(f"{count:6} {what}" for what, count in sorted(totals.items())), sep="\n")


if __name__ == "__main__":
    main()
