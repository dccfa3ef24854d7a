"""Edits whose fault shows in another file, and only with a root's inputs."""

import queue
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from client import Client, Json

# `path.root` has a value only when a root is evaluated.
READER = 'locals {\n  benchmark_fault = { good = 1 }[path.root == "." ? local.benchmark_key : "good"]\n}\n'
READER_FILE = "benchmark_reader.tf"
GOOD, BAD = (f'locals {{\n  benchmark_key = "{key}"\n}}\n' for key in ("good", "wrong"))
ONE_LINE_LOCAL = re.compile(r"^(  [\w-]+ += )([^#\n]*[\w\"\])}])$", re.MULTILINE)
LOCALS = re.compile(r"^locals \{\n.*?^\}", re.MULTILINE | re.DOTALL)


@dataclass
class Site:
    """A file in which one of the repository's own locals reads the edited one, and so do all its readers."""

    file: Path
    text: str

    @property
    def reader(self) -> Path:
        return self.file.with_name(READER_FILE)


def sites(folder: Path, files: list[Path], changes_value: bool) -> Iterator[Site]:
    """In a seeded order. A local whose value is to change must be a string, which gets the edited one as its end."""
    found = []
    for file in sorted(it for it in files if it.is_file() and not it.is_symlink()):
        text = file.read_text()
        for block in LOCALS.finditer(text):
            found += [(file, text, it) for it in ONE_LINE_LOCAL.finditer(text, block.start(), block.end())]
    random.Random(folder.name).shuffle(found)
    for file, text, local in found:
        name, value = local.groups()
        is_string = value.startswith('"') and value.endswith('"')
        if "<<" in value or (changes_value and not is_string):
            continue
        value = value[:-1] + '${local.benchmark_key}"' if changes_value else f"[{value}, local.benchmark_key][0]"
        yield Site(file, text[: local.start()] + name + value + text[local.end() :])


def has_fault(diagnostics: list[Json]) -> bool:
    return any("wrong" in diagnostic["message"] for diagnostic in diagnostics)


def time_site(client: Client, site: Site) -> list[tuple[float, float]]:
    """For making the fault and for mending it: the time until that shows, and until the last publication."""
    client.open(site.reader, READER)
    client.open(site.file, BAD + site.text)
    client.settle(quiet=0.3)
    times = []
    # No root may reach the module.
    if has_fault(client.showing.get(site.reader.as_uri(), [])):
        for old, new in (BAD, GOOD), (GOOD, BAD):
            sent = client.replace_start(site.file, old, new, site.text)
            try:
                shown = client.wait_for_diagnostics(site.reader, has_fault if new == BAD else lambda it: not has_fault(it))
            except queue.Empty:
                raise RuntimeError(f"no answer to an edit of {site.file}") from None
            client.settle(quiet=0.3)
            times.append((shown - sent, client.last_change - sent))
    for file in site.file, site.reader:
        client.notify("textDocument/didClose", {"textDocument": {"uri": file.as_uri()}})
    return times
