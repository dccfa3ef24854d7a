"""Runs a provider as Terraform does, and makes the few calls of the plugin protocol that the probe needs."""

import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import-untyped,import-not-found,unused-ignore]
import msgpack  # type: ignore[import-untyped,import-not-found,unused-ignore]

HANDSHAKE = {
    "TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    "PLUGIN_PROTOCOL_VERSIONS": "5,6",
}
METHODS = {
    "5": {"configure": "Configure", "validate": "ValidateResourceTypeConfig"},
    "6": {"configure": "ConfigureProvider", "validate": "ValidateResourceConfig"},
}
START_SECONDS = 300
CALL_SECONDS = 30

UNKNOWN: Any = msgpack.ExtType(0, b"\0")

# The names on the way to an argument, without indexes and keys.
Names = tuple[str, ...]


class Crashed(Exception):
    """The provider died or hung. The next call starts it again."""


@dataclass
class Error:
    text: str
    path: Names


@dataclass
class Answer:
    errors: list[Error]
    planned: Any = None
    replacing: set[Names] = field(default_factory=set)


class Plugin:
    def __init__(self, program: Path, environment: dict[str, str], settings: Any) -> None:
        """`settings` is the provider's configuration, or None to leave it unconfigured."""
        self.program, self.environment, self.settings = program, environment, settings
        self.process: subprocess.Popen[bytes] | None = None
        self.calls = self.crashes = 0

    def validate(self, type_name: str, config: Any) -> list[Error]:
        return errors(self.call("validate", [type_name.encode(), dynamic(config)])[1])

    def plan(self, type_name: str, prior: Any, proposed: Any, config: Any) -> Answer:
        reply = self.call("PlanResourceChange", [type_name.encode(), *map(dynamic, (prior, proposed, config))])
        if found := errors(reply[4]):
            return Answer(found)
        planned = msgpack.unpackb(decode(reply[1][0])[1][0], ext_hook=lambda _code, _data: UNKNOWN)
        return Answer([], planned, {names(path) for path in reply[2]})

    def start(self) -> None:
        self.process = subprocess.Popen(
            [self.program],
            env=self.environment | HANDSHAKE,
            cwd=self.environment["HOME"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self.process.stdout
        _, self.protocol, _, address, *_ = self.process.stdout.readline().decode().split("|")
        self.channel = grpc.insecure_channel(f"unix:{address}", [("grpc.max_receive_message_length", -1)])
        if self.settings is not None:
            for error in errors(self.call("configure", [b"1.15.5", dynamic(self.settings)], START_SECONDS)[1]):
                print(f"{self.program.name} is not fully configured: {error.text}", flush=True)

    def stop(self) -> None:
        if self.process:
            self.channel.close()
            self.process.kill()
            self.process.communicate()
            self.process = None

    def call(self, method: str, fields: list[bytes], seconds: int = CALL_SECONDS) -> dict[int, list[Any]]:
        if not self.process:
            self.start()
        self.calls += 1
        name = METHODS[self.protocol].get(method, method)
        send = self.channel.unary_unary(f"/tfplugin{self.protocol}.Provider/{name}")
        try:
            return decode(send(encode(fields), timeout=seconds))
        except grpc.RpcError as error:
            self.crashes += 1
            self.stop()
            raise Crashed(error.code().name) from error


def dynamic(value: Any) -> bytes:
    return encode([msgpack.packb(value)])


def errors(diagnostics: list[bytes]) -> list[Error]:
    found = [it for it in map(decode, diagnostics) if it[1] == [1]]
    return [Error(b": ".join(it[2] + it[3]).decode(), names(b"".join(it[4]))) for it in found]


def names(path: bytes) -> Names:
    return tuple(name.decode() for step in decode(path)[1] for name in decode(step)[1])


def encode(fields: list[bytes]) -> bytes:
    """A protocol buffer whose fields are numbered from 1, and are all strings or messages."""
    message = bytearray()
    for number, content in enumerate(fields, 1):
        message.append(number << 3 | 2)
        length = len(content)
        while length >= 0x80:
            message.append(length & 0x7F | 0x80)
            length >>= 7
        message.append(length)
        message += content
    return bytes(message)


def decode(message: bytes) -> dict[int, list[Any]]:
    """The fields of a protocol buffer by number. Each is an integer or bytes."""
    fields: dict[int, list[Any]] = defaultdict(list)
    position = 0
    while position < len(message):
        key, position = varint(message, position)
        number, position = varint(message, position)
        if key & 7 == 2:
            fields[key >> 3].append(message[position : position + number])
            position += number
        else:
            fields[key >> 3].append(number)
    return fields


def varint(message: bytes, position: int) -> tuple[int, int]:
    number = shift = 0
    while True:
        byte = message[position]
        number |= (byte & 0x7F) << shift
        position, shift = position + 1, shift + 7
        if byte < 0x80:
            return number, position
