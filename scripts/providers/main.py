"""Probes one release of a provider. `scripts/provider-table.sh` runs this where there is only loopback.

Usage: main.py FOLDER

The folder holds the provider and its `schema.json`. Each type's facts are added to `probed.jsonl`, so that a run can
be taken up again, and at the end `described.json` has the schemas with those facts in them.
"""

import json
import socket
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import shape
from plugin import Plugin
from probe import Probe
from shape import WORDS, Json

# Terraform's own provider is no plugin, so these are from its plans.
BUILT_IN: dict[str, dict[str, Json]] = {
    "terraform_data": {
        "input": {"replacement": "never", "presence": "never"},
        "output": {"is_recomputed": True},
        "triggers_replace": {"replacement": "always", "presence": "always"},
    }
}


class Refuser(BaseHTTPRequestHandler):
    """Stands in for every service and proxy. Providers retry a failed connection for minutes, but not a refusal."""

    def refuse(self) -> None:
        if not self.headers.get("X-Amz-Target", "").endswith(".DescribeTable"):
            return self.send_error(403)
        # A DynamoDB table is not planned without this.
        body = b'{"Table": {"TableStatus": "ACTIVE"}}'
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_CONNECT = do_GET = do_HEAD = do_POST = do_PUT = refuse

    def log_message(self, format: str, *args: Any) -> None:
        pass


def settings_of(name: str, url: str) -> Json | None:
    """What lets a provider configure itself with no account and no network. The rest are left unconfigured."""
    skips = ["skip_credentials_validation", "skip_requesting_account_id", "skip_region_validation"]
    aws = {"region": "us-east-1", "access_key": "a", "secret_key": "a", "max_retries": 1}
    settings: dict[str, Json] = {
        "aws": aws | dict.fromkeys(skips, True) | {"skip_metadata_api_check": "true"},
        "google": {"access_token": "a", "project": WORDS[0], "region": "us-east-1", "zone": WORDS[0]},
        "helm": {},
        "kubectl": {"host": url, "load_config_file": False},
        "kubernetes": {"host": url},
        "time": {},
        "tls": {},
        "vault": {"address": url, "token": "a", "skip_child_token": True, "vault_version_override": "1.21.0"},
    }
    return settings.get(name)


def environment_of(name: str, url: str, home: str) -> dict[str, str]:
    logs = ["", "_SDK", "_SDK_PROTO", "_SDK_MUX", "_SDK_FRAMEWORK", "_SDK_HELPER_SCHEMA", f"_PROVIDER_{name.upper()}"]
    return {f"TF_LOG{log}": "off" for log in logs} | {
        "HOME": home,
        "TMPDIR": home,
        "HTTP_PROXY": url,
        "HTTPS_PROXY": url,
        "GCE_METADATA_HOST": url.removeprefix("http://"),
        "AWS_ENDPOINT_URL": url,
        "AWS_EC2_METADATA_DISABLED": "true",
        "GOGC": "400",
        "GOMAXPROCS": "1",
    }


def samples_of(type_name: str, home: Path) -> dict[str, list[Any]]:
    """A Helm release reads its chart while planning."""
    if type_name != "helm_release":
        return {}
    versions = ["1.0.0", "2.0.0"]
    for word, version in zip(WORDS, versions):
        (home / word).mkdir(exist_ok=True)
        (home / word / "Chart.yaml").write_text(f"apiVersion: v2\nname: {word}\nversion: {version}\n")
    return {"chart": [f"./{it}" for it in WORDS], "version": versions, "values": [f"name: {it}" for it in WORDS]}


def probe_all(folder: Path, provider: Json, facts: dict[str, dict[str, Json]]) -> None:
    name = folder.name.rpartition("-")[0]
    server = ThreadingHTTPServer(("127.0.0.1", 0), Refuser)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    config = None
    if (settings := settings_of(name, url)) is not None:
        config = shape.config(shape.tree(provider["provider"]["block"]), {}) | settings
    with tempfile.TemporaryDirectory() as home, (folder / "probed.jsonl").open("a", buffering=1) as log:
        plugin = Plugin(next(folder.glob("plugins/**/terraform-provider-*")), environment_of(name, url, home), config)
        try:
            for type_name, schema in provider.get("resource_schemas", {}).items():
                if type_name not in facts:
                    probe = Probe(plugin, type_name, schema["block"], samples_of(type_name, Path(home)))
                    facts[type_name] = probe.run()
                    notes = {"last_errors": [it.text[:200] for it in probe.errors[:2]], "crashes": probe.crashes}
                    print(json.dumps({"type": type_name, "facts": facts[type_name]} | notes), file=log)
        finally:
            plugin.stop()
    print(f"{folder.name}: {plugin.calls} calls, {plugin.crashes} crashes")


def describe(folder: Path, provider: Json, facts: dict[str, dict[str, Json]]) -> None:
    """Adds the facts to the schemas, and says how much they cover."""
    types = provider.get("resource_schemas", {})
    answered = arguments = judged = 0
    for type_name, schema in types.items():
        nodes = [it for it in shape.tree(schema["block"]).below() if it.schema is not None]
        for node in nodes:
            if node.schema is not None and (found := facts[type_name].get(".".join(node.path))):
                node.schema["behavior"] = found
        top = [it.schema or {} for it in nodes if it.settable and len(it.path) == 1]
        known = sum("replacement" in it.get("behavior", {}) for it in top)
        answered, arguments, judged = answered + (known > 0), arguments + len(top), judged + known
    print(f"{folder.name}: facts for {answered} of {len(types)} types, {judged} of {arguments} top-level arguments")


def main(folder: Path) -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("error: providers are run only in a network namespace that has nothing but loopback")
    document = json.loads((folder / "schema.json").read_text())
    [provider] = document["provider_schemas"].values()
    log = folder / "probed.jsonl"
    lines = map(json.loads, log.read_text().splitlines() if log.exists() else [])
    facts = BUILT_IN | {line["type"]: line["facts"] for line in lines}
    if provider.get("resource_schemas", {}).keys() - facts.keys():
        probe_all(folder, provider, facts)
    describe(folder, provider, facts)
    (folder / "described.json").write_text(json.dumps(document))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
