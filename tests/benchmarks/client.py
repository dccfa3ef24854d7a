"""A language client that is just enough to time a server."""

import json
import os
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PATIENCE = 60.0
# terraform-ls-rs runs any Terraform that it finds.
SURROUNDINGS = {"PATH": ""}


class Client:
    def __init__(self, command: list[str], folder: Path) -> None:
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | SURROUNDINGS,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.inbox: queue.Queue[tuple[float, bytes]] = queue.Queue()
        self.last_id = 0
        self.version = 0
        # The diagnostics of each file, and when any last changed.
        self.showing: dict[str, list[Json]] = {}
        self.last_change = 0.0
        threading.Thread(target=self._read, daemon=True).start()
        resolves = {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}
        parameters = {
            "processId": os.getpid(),
            "rootUri": folder.as_uri(),
            "rootPath": str(folder),
            "workspaceFolders": [{"uri": folder.as_uri(), "name": folder.name}],
            "capabilities": {"textDocument": {"codeAction": resolves}},
        }
        sync = self.request("initialize", parameters)[1]["result"]["capabilities"]["textDocumentSync"]
        self.is_incremental = (sync["change"] if isinstance(sync, dict) else sync) == 2
        self.notify("initialized", {})

    def _read(self) -> None:
        assert self.process.stdout
        length = 0
        while line := self.process.stdout.readline():
            if line.lower().startswith(b"content-length"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                body = self.process.stdout.read(length)
                self.inbox.put((time.perf_counter(), body))

    def _send(self, message: Json) -> float:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        sent = time.perf_counter()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()
        return sent

    def _take(self, patience: float) -> tuple[float, Json]:
        arrived, body = self.inbox.get(timeout=patience)
        message = json.loads(body)
        if "id" in message and "method" in message:
            self._send({"id": message["id"], "result": None})
        if message.get("method") == "textDocument/publishDiagnostics":
            uri, diagnostics = message["params"]["uri"], message["params"]["diagnostics"] or []
            if self.showing.get(uri, []) != diagnostics:
                self.showing[uri], self.last_change = diagnostics, arrived
        return arrived, message

    def notify(self, method: str, parameters: Json) -> float:
        return self._send({"method": method, "params": parameters})

    def request(self, method: str, parameters: Json) -> tuple[float, Json]:
        """How long the answer took, and the answer."""
        self.last_id += 1
        sent = self._send({"id": self.last_id, "method": method, "params": parameters})
        arrived, answer = self.wait(lambda message: message.get("id") == self.last_id and "method" not in message)
        return arrived - sent, answer

    def wait(self, is_wanted: Callable[[Json], bool]) -> tuple[float, Json]:
        """When the first wanted message arrived, and the message."""
        deadline = time.perf_counter() + PATIENCE
        while True:
            arrived, message = self._take(max(0.0, deadline - time.perf_counter()))
            if is_wanted(message):
                return arrived, message

    def wait_for_diagnostics(self, file: Path, are_wanted: Callable[[list[Json]], bool]) -> float:
        def is_wanted(message: Json) -> bool:
            parameters = message.get("params") or {}
            is_about_file = (
                message.get("method") == "textDocument/publishDiagnostics" and parameters["uri"] == file.as_uri()
            )
            return is_about_file and are_wanted(parameters["diagnostics"] or [])

        return self.wait(is_wanted)[0]

    def open(self, file: Path, text: str) -> None:
        self.version += 1
        document = {"uri": file.as_uri(), "languageId": "terraform", "version": self.version, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def replace_start(self, file: Path, old: str, new: str, rest: str) -> float:
        """Replaces the whole lines `old` at the top of the file, and returns when that was sent."""
        self.version += 1
        lines = {"start": {"line": 0, "character": 0}, "end": {"line": old.count("\n"), "character": 0}}
        change = {"range": lines, "text": new} if self.is_incremental else {"text": new + rest}
        document = {"uri": file.as_uri(), "version": self.version}
        return self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def cpu_seconds(self) -> float:
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        try:
            return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9
        except OSError:
            return self.cpu_seconds()

    def settle(self, quiet: float = 0.03) -> None:
        """Waits until the server stops working, if it ever does, and forgets what it sent."""
        before, deadline = -1.0, time.perf_counter() + PATIENCE
        while abs((now := self.cpu_seconds()) - before) > quiet / 20 and time.perf_counter() < deadline:
            before = now
            time.sleep(quiet)
        while not self.inbox.empty():
            self._take(0.0)

    def mebibytes(self, measure: str) -> float:
        """`VmHWM` is the peak, and `VmRSS` what is in use now."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{measure}:")[1].split()[0]) / 1024

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
