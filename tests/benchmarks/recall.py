#!/usr/bin/env python3
"""Puts one mistake at a time into copies of real repositories, and counts those that tfeach finds."""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

# The start and end of the text to replace, and what replaces it.
Mutation = tuple[int, int, str]


def drop_index(text: str, module: str) -> Iterator[Mutation]:
    for found in re.finditer(r"(?<![\w.])(?:data\.)?(\w+_\w+)\.([\w-]+)(\[[^\[\]*]+\])\.\w", text):
        if f'"{found[1]}" "{found[2]}"' in module:
            yield *found.span(3), ""


def misspell_attribute(text: str, module: str) -> Iterator[Mutation]:
    """Only attributes that some type in the module declares."""
    for found in re.finditer(r"\b(?:\w+\.value|var\.\w+)(?:\.\w+)*\.([a-z_]{5,})\b", text):
        name = found[1]
        if name[2] != name[3] and re.search(
            rf"\b{name}\s+= (optional\(|string|number|bool|list\(|map\(|object\()", module
        ):
            yield *found.span(1), name[:2] + name[3] + name[2] + name[4:]


def remove_toset(text: str, _: str) -> Iterator[Mutation]:
    for found in re.finditer(r"(?m)^  for_each +=\s+(toset)\(", text):
        yield *found.span(1), ""


def remove_expansion(text: str, _: str) -> Iterator[Mutation]:
    for found in re.finditer(r"\](\.\.\.)\s*\)", text):
        yield *found.span(1), ""


def drop_value(text: str, _: str) -> Iterator[Mutation]:
    for found in re.finditer(r"(?<![\w.])(\w+)(\.value)\.(?!key\b|value\b)\w", text):
        if found[1] == "each" or f'dynamic "{found[1]}"' in text:
            yield *found.span(2), ""


KINDS = [drop_index, misspell_attribute, remove_toset, remove_expansion, drop_value]


def is_code(text: str, offset: int) -> bool:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    in_comment = (
        "#" in line or line.lstrip().startswith("//") or text.rfind("/*", 0, offset) > text.rfind("*/", 0, offset)
    )
    in_string = line.count('"') % 2 == 1 and line.rfind("${") <= line.rfind("}")
    return not in_comment and not in_string


def findings(tfeach: Path, file: Path) -> set[tuple[str, int, str]]:
    command = [str(tfeach), "check", "--format", "json", file.name]
    output = subprocess.run(command, cwd=file.parent, capture_output=True, check=False).stdout
    return {(it["file"], it["line"], it["message"]) for it in json.loads(output)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, help="a folder that holds one folder for each repository")
    parser.add_argument("--tfeach", type=Path, default=Path(__file__).parents[2] / "target/release/tfeach")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", type=int, default=3, help="mistakes of each kind for each repository")
    arguments = parser.parse_args()
    tfeach, chance = arguments.tfeach.resolve(), random.Random(arguments.seed)
    tally = {kind.__name__: [0, 0] for kind in KINDS}
    for original in sorted(arguments.repositories.iterdir()):
        with tempfile.TemporaryDirectory() as scratch:
            repository = shutil.copytree(original, Path(scratch) / original.name, symlinks=True)
            texts = {it: it.read_bytes().decode() for it in sorted(repository.rglob("*.tf")) if not it.is_symlink()}
            modules: dict[Path, str] = {}
            for file, text in texts.items():
                modules[file.parent] = modules.get(file.parent, "") + text
            for kind in KINDS:
                sites = [(file, it) for file, text in texts.items() for it in kind(text, modules[file.parent])]
                sites = [(file, it) for file, it in sites if is_code(texts[file], it[0])]
                for file, (start, end, new) in chance.sample(sites, min(arguments.each, len(sites))):
                    text, before = texts[file], findings(tfeach, file)
                    file.write_bytes((text[:start] + new + text[end:]).encode())
                    is_found = bool(findings(tfeach, file) - before)
                    file.write_bytes(text.encode())
                    tally[kind.__name__][is_found] += 1
                    if not is_found:
                        line = text.count("\n", 0, start)
                        shown = text.split("\n")[line].strip()[:160]
                        print(
                            f"missed {kind.__name__} {file.relative_to(scratch)}:{line + 1} {text[start:end]}: {shown}"
                        )
    for name, (missed, found) in tally.items():
        print(f"{name}: {found} of {found + missed}")


if __name__ == "__main__":
    main()
