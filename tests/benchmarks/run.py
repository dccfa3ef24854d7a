#!/usr/bin/env python3
"""Times tfeach beside its peers, and prints Markdown tables. See docs/performance.md. Linux only."""

import argparse
import itertools
import os
import queue
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import edits as far
import projects
from client import Client, Json

# Every peer reports this: tflint and terraform-ls-rs because the local is unused, tfeach because it fails.
FAULT = "locals {\n  benchmark_fault = [for x in 1 : x]\n}\n"
RESOURCE = re.compile(r'^resource "\w+" "[\w-]+', re.MULTILINE)
MENDED = "# mended\n#\n#\n"


@dataclass
class Bench:
    repositories: list[Path]
    scratch: Path
    tfeach: str
    tflint: list[str] | None
    servers: dict[str, list[str]]
    start_file: Path | None

    def fresh(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def copy(self, repository: Path) -> Path:
        """Without its history."""
        copy = self.fresh() / "copy"
        shutil.copytree(repository, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        return copy


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms" if seconds < 0.1 else f"{seconds * 1000:,.0f} ms"


def percentile(times: Sequence[float]) -> float:
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def run(command: list[str], folder: Path, repeats: int = 5) -> tuple[float, float]:
    """The median time, and the peak memory in MiB."""
    times, peak = [], 0.0
    for _ in range(repeats):
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        times.append(time.perf_counter() - started)
        peak = max(peak, usage.ru_maxrss / 1024)
        if Path(command[0]).name == "tfeach" and process.returncode not in (0, 1):
            raise RuntimeError(f"{command} ended with status {process.returncode} in {folder}")
    return statistics.median(times), peak


def check(bench: Bench) -> None:
    table("Checking a repository", "Repository", "`tfeach check`", "`tflint --recursive`", "Ratio")
    for repository in bench.repositories:
        ours = run([bench.tfeach, "check"], repository)[0]
        theirs = bench.tflint and run([*bench.tflint, "--recursive"], repository, repeats=1)[0]
        peer = (milliseconds(theirs), f"{theirs / ours:.0f}x") if theirs else ("not run", "")
        row(repository.name, milliseconds(ours), *peer)


def impact(bench: Bench) -> None:
    table("Renaming a resource in the longest file", "Repository", "`tfeach impact`", "`tfeach check`", "Ratio")
    for repository in bench.repositories:
        files = [it for it in repository.rglob("*.tf") if it.is_file() and RESOURCE.search(it.read_text())]
        if files:
            copy = projects.commit(bench.copy(repository))
            checked = run([bench.tfeach, "check"], copy)[0]
            file = copy / max(sorted(files), key=lambda it: it.stat().st_size).relative_to(repository)
            file.write_text(RESOURCE.sub(r"\g<0>_renamed", file.read_text(), count=1))
            ours = run([bench.tfeach, "impact"], copy)[0]
            row(repository.name, milliseconds(ours), milliseconds(checked), f"{ours / checked:.1f}x")


def modules_in(repository: Path) -> Iterator[tuple[Path, int]]:
    """The longest file of each module, and the module's lines."""
    for module in sorted({file.parent for file in repository.rglob("*.tf")}):
        lines = {file: file.read_bytes().count(b"\n") for file in module.glob("*.tf") if file.is_file()}
        if lines:
            yield max(sorted(lines), key=lambda file: lines[file]), sum(lines.values())


def large_modules(bench: Bench) -> Iterator[tuple[Path, Path, int]]:
    """Each module of 5,000 to 10,000 lines, with its repository and its longest file."""
    for repository in bench.repositories:
        yield from ((repository, file, lines) for file, lines in modules_in(repository) if 5_000 <= lines <= 10_000)


def is_at_top(diagnostics: list[Json]) -> bool:
    # terraform-ls-rs puts a note on the first line of a file that its formatter would change.
    findings = [it for it in diagnostics if "not formatted" not in it["message"]]
    return any(finding["range"]["start"]["line"] <= 2 for finding in findings)


def time_edits(
    client: Client, file: Path, fault: str, rounds: int, shown_in: Path | None = None, mended: str = MENDED
) -> float:
    """The median time from an edit that makes or mends a fault until the diagnostics say so."""
    text, times = file.read_text().removeprefix(mended), []
    shows: Callable[[list[Json]], bool] = bool if shown_in else is_at_top
    client.open(file, mended + text)
    for _ in range(rounds):
        for old, new in (mended, fault), (fault, mended):
            client.settle()
            sent = client.replace_start(file, old, new, text)
            is_wanted = shows if new == fault else lambda diagnostics: not shows(diagnostics)
            times.append(client.wait_for_diagnostics(shown_in or file, is_wanted) - sent)
    return statistics.median(times)


def edits(bench: Bench) -> None:
    table("An edit, until the diagnostics say so", "File", "Lines in its module", *bench.servers)
    for repository, file, lines in large_modules(bench):
        cells = [edit_figure(name, command, repository, file) for name, command in bench.servers.items()]
        row(file.relative_to(repository.parent), f"{lines:,}", *cells)


def smaller_edits(bench: Bench) -> None:
    """In the largest module of each repository that has under 5,000 lines."""
    servers = {name: command for name, command in bench.servers.items() if name != "tflint"}
    table("An edit in a smaller module", "File", "Lines in its module", *servers)
    for repository in bench.repositories:
        smaller = [it for it in modules_in(repository) if it[1] < 5_000]
        if smaller:
            file, lines = max(smaller, key=lambda it: it[1])
            cells = [edit_figure(name, command, repository, file) for name, command in servers.items()]
            row(file.relative_to(repository.parent), f"{lines:,}", *cells)


def edit_figure(name: str, command: list[str], repository: Path, file: Path) -> str:
    # tflint's server checks only the folder that it is started in.
    with closing(Client(command, file.parent if name == "tflint" else repository)) as client:
        try:
            return milliseconds(time_edits(client, file, FAULT, 3 if name == "tflint" else 15))
        except (BrokenPipeError, queue.Empty):
            if name == "tfeach":
                raise
            return "no answer" if client.process.poll() is None else "crashed"


def losses(bench: Bench) -> None:
    table("Renaming a resource, until the warning of its loss", "File", "Lines in its module", "tfeach")
    committed, renamed = (f'resource "terraform_data" "{name}" {{\n  input = 1\n}}\n' for name in ("before", "after"))
    for repository, original, lines in large_modules(bench):
        copy = bench.copy(repository)
        file = copy / original.relative_to(repository)
        file.write_text(committed + original.read_text())
        with closing(Client(bench.servers["tfeach"], projects.commit(copy))) as client:
            taken = time_edits(client, file, renamed, 15, mended=committed)
        row(original.relative_to(repository.parent), f"{lines:,}", milliseconds(taken))


def far_edits(bench: Bench) -> None:
    title = "An edit whose fault shows in another file, and only with a root's inputs"
    kinds = "Same value", "New value"
    table(title, "Repository", *(f"{kind}: {it}" for kind in kinds for it in ("median", "95th percentile, complete")))
    for repository in bench.repositories:
        with closing(Client(bench.servers["tfeach"], repository)) as client:
            row(repository.name, *far_figures(client, repository, False), *far_figures(client, repository, True))


def far_figures(client: Client, repository: Path, changes_value: bool) -> tuple[str, str]:
    times: list[tuple[float, float]] = []
    for site in itertools.islice(far.sites(repository, list(repository.rglob("*.tf")), changes_value), 40):
        if len(times) < 20:
            times += far.time_site(client, site)
    if not times:
        return "", ""
    shown, complete = zip(*times, strict=True)
    return milliseconds(statistics.median(shown)), milliseconds(percentile(complete))


def other_edits(bench: Bench) -> None:
    table("Other edits", "Edit", "tfeach")
    folder = projects.fleet(bench.fresh(), roots=100, hosts=25)
    root = folder / "root-0"
    for title, file, fault, shown_in in [
        ("A module with 100 callers", folder / "module/main.tf", FAULT, None),
        ("A values file", root / "terraform.tfvars", '#\nname = ["a"]\n#\n', None),
        ("A template", root / "check.tftpl", "#\n${missing}\n#\n", None),
        ("A YAML file", root / "checks.yaml", "bad:\n  other: 1\n#\n", root / "main.tf"),
    ]:
        with closing(Client(bench.servers["tfeach"], folder)) as client:
            row(title, milliseconds(time_edits(client, file, fault, 15, shown_in)))


def start_of(bench: Bench) -> tuple[Path, Path]:
    file = bench.start_file or next(large_modules(bench))[1]
    return next(it for it in bench.repositories if file.is_relative_to(it)), file


def start(bench: Bench) -> None:
    repository, file = start_of(bench)
    title = f"Starting in `{file.relative_to(repository.parent)}`"
    table(title, "Server", "First diagnostics", "Peak memory, all analysed", "CPU in 2 s idle")
    for name, command in bench.servers.items():
        times = []
        for _ in range(5):
            client = Client(command, file.parent if name == "tflint" else repository)
            client.open(file, FAULT + file.read_text())
            times.append(client.wait_for_diagnostics(file, is_at_top) - client.started)
            if len(times) < 5:
                client.close()
        client.settle(quiet=0.5)
        before = client.cpu_seconds()
        time.sleep(2)
        idle = milliseconds(max(0.0, client.cpu_seconds() - before))
        row(name, milliseconds(statistics.median(times)), f"{client.mebibytes('VmHWM'):.0f} MiB", idle)
        client.close()


def memory(bench: Bench) -> None:
    repository, file = start_of(bench)
    table("Memory over many edits", "Edits", "In use", "Peak")
    text = file.read_text()
    with closing(Client(bench.servers["tfeach"], repository)) as client:
        client.open(file, MENDED + text)
        for count in range(10_001):
            if count in (0, 1_000, 5_000, 10_000):
                client.settle(quiet=0.3)
                row(f"{count:,}", *(f"{client.mebibytes(measure):.0f} MiB" for measure in ("VmRSS", "VmHWM")))
            is_fault = count % 2 == 0
            client.replace_start(file, MENDED, FAULT if is_fault else MENDED, text)
            client.wait_for_diagnostics(file, is_at_top if is_fault else lambda it: not is_at_top(it))


def requests(bench: Bench) -> None:
    kinds = ["hover", "completion", "inlayHint", "codeAction", "definition", "documentHighlight"]
    table("Requests sent right after an edit, 95th percentile", "Repository", *kinds)
    references = re.compile(r"\b(?:each\.value|var|local)\.")
    for repository in bench.repositories:
        files = sorted(it for it in repository.rglob("*.t*") if it.suffix in (".tf", ".tofu") and not it.is_symlink())
        file = max(files, key=lambda it: len(references.findall(it.read_text())))
        text = file.read_text()
        lines = (MENDED + text).split("\n")
        places = [(n, found.end()) for n, line in enumerate(lines) for found in references.finditer(line)]
        times: dict[str, list[float]] = {kind: [] for kind in kinds}
        with closing(Client(bench.servers["tfeach"], repository)) as client:
            client.open(file, MENDED + text)
            client.settle(quiet=0.3)
            for count, (line, column) in enumerate(random.Random(1).choices(places, k=240)):
                kind, position = kinds[count % len(kinds)], {"line": line, "character": column}
                screen = {
                    "start": {"line": max(0, line - 30), "character": 0},
                    "end": {"line": line + 30, "character": 0},
                }
                parameters = {
                    "textDocument": {"uri": file.as_uri()},
                    "position": position,
                    "range": screen if kind == "inlayHint" else {"start": position, "end": position},
                    "context": {"diagnostics": [], "triggerKind": 2 if kind == "codeAction" else 1},
                }
                client.replace_start(file, MENDED, f"# edit {count}\n#\n#\n", text)
                taken, answer = client.request(f"textDocument/{kind}", parameters)
                if "error" in answer:
                    raise RuntimeError(f"{kind} failed: {answer['error']}")
                times[kind].append(taken)
        row(
            repository.name,
            *(milliseconds(percentile(it)) for it in times.values()),
        )


def growth(bench: Bench) -> None:
    table("Commands at ten times the size", "Work", "Small", "Ten times", "Time grows", "Memory grows")

    def instances(scale: int) -> Path:
        return projects.fleet(bench.fresh(), roots=1, hosts=250 * scale) / "root-0"

    def units(scale: int) -> Path:
        return projects.units(bench.fresh(), 300 * scale)

    def large(scale: int) -> Path:
        return projects.fleet(bench.fresh(), roots=1, hosts=2_500 * scale)

    rename = ["rename", "module/main.tf:15:28", "server", "--diff"]
    works: list[tuple[str, list[str], Callable[[int], Path]]] = [
        ("`check`, 1,000 instances", ["check"], instances),
        ("`check`, 100 roots", ["check"], lambda scale: projects.fleet(bench.fresh(), 100 * scale, 5)),
        ("`check`, a 0.5 MB values file", ["check"], lambda scale: projects.values_file(bench.fresh(), scale / 2)),
        ("`check`, 100 findings", ["check"], lambda scale: projects.faults(bench.fresh(), 100 * scale)),
        ("`check`, 300 faulty roots", ["check"], lambda scale: projects.faulty_roots(bench.fresh(), 300 * scale)),
        ("`instances`, 1,000 instances", ["instances"], instances),
        ("`eval`, 1,000 instances", ["eval", "length(module.site.ids)"], instances),
        (
            "`check --fix`, 100 findings",
            ["check", "--fix", "--unsafe-fixes", "--diff"],
            lambda scale: projects.faults(bench.fresh(), 100 * scale),
        ),
        (
            "`refactor`, 100 instances",
            ["refactor", "count-to-for-each", "main.tf:1", "--diff"],
            lambda scale: projects.counted(bench.fresh(), 100 * scale),
        ),
        ("`check`, 300 units", ["check"], units),
        ("`check`, 300 faulty units", ["check"], lambda scale: projects.faulty_units(bench.fresh(), 300 * scale)),
        ("`environments`, 300 units", ["environments"], units),
        ("`impact`, 300 units", ["impact"], lambda scale: projects.renamed(units(scale))),
        ("`impact`, 10,000 instances", ["impact"], lambda scale: projects.renamed(large(scale))),
        ("`impact --fix`, 300 units", ["impact", "--fix", "--diff"], lambda scale: projects.renamed(units(scale))),
        ("`rename`, 300 units", rename, units),
        ("`rename`, 10,000 instances", rename, large),
    ]
    for title, arguments, make in works:
        growth_row(title, *(run([bench.tfeach, *arguments], make(scale), repeats=3) for scale in (1, 10)))
    growth_row("Formatting, 2,000 blocks", *(time_formatting(bench, 2_000 * scale) for scale in (1, 10)))


def growth_row(title: str, small: tuple[float, float], tenfold: tuple[float, float]) -> None:
    cells = (f"{milliseconds(seconds)}, {peak:.0f} MiB" for seconds, peak in (small, tenfold))
    row(title, *cells, *(f"{after / before:.1f}x" for before, after in zip(small, tenfold, strict=True)))


def time_formatting(bench: Bench, blocks: int) -> tuple[float, float]:
    """The same figures as `run` gives, for a request that changes two lines of each block."""
    block = 'resource "terraform_data" "zone_{0}" {{\ncount=1\n     input  = [ {0},2 ]\n}}\n\n'
    text = "".join(block.format(n) for n in range(blocks))
    file = projects.write(bench.fresh(), {"main.tf": text}) / "main.tf"
    parameters = {"textDocument": {"uri": file.as_uri()}, "options": {"tabSize": 2, "insertSpaces": True}}
    with closing(Client([bench.tfeach, "server"], file.parent)) as client:
        client.open(file, text)
        client.settle()
        answers = [client.request("textDocument/formatting", parameters) for _ in range(3)]
        assert all(answer["result"] for _, answer in answers)
        return statistics.median(seconds for seconds, _ in answers), client.mebibytes("VmHWM")


PARTS = {
    part.__name__: part
    for part in (check, impact, edits, smaller_edits, losses, far_edits, other_edits, start, memory, requests, growth)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, help="a folder that holds one folder for each repository")
    parser.add_argument("--tfeach", type=Path, default=Path(__file__).parents[2] / "target/release/tfeach")
    parser.add_argument("--start-file", type=Path, help="the file to open for the start and memory parts")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--alone", action="store_true", help="leave out the peers, tflint and tfls, even if on PATH")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # A repository's own settings name plugins that would have to be downloaded.
        settings = Path(scratch) / "tflint.hcl"
        settings.write_text("")
        tflint, tfls = (None if arguments.alone else shutil.which(name) for name in ("tflint", "tfls"))
        tfeach = str(arguments.tfeach.resolve())
        linter = [tflint, f"--config={settings}"] if tflint else None
        peers = {"tflint": linter and [*linter, "--langserver"], "terraform-ls-rs": tfls and [tfls]}
        servers = {"tfeach": [tfeach, "server"]} | {name: command for name, command in peers.items() if command}
        repositories = sorted(it for it in arguments.repositories.resolve().iterdir() if it.is_dir())
        start_file = arguments.start_file and arguments.start_file.resolve()
        bench = Bench(repositories, Path(scratch).resolve(), tfeach, linter, servers, start_file)
        for part in arguments.parts:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
