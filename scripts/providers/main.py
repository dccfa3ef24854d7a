"""Probes one release of a provider. `scripts/provider-table.sh` runs this where there is only loopback.

Usage: main.py FOLDER

The folder holds the provider and its `schema.json`. Each type's facts are added to `probed.jsonl`, so that a run can
be taken up again, and at the end `described.json` has the schemas with those facts in them.
"""

import base64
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

ACCOUNT = "00000000-0000-4000-8000-000000000001"

# Terraform's own provider is no plugin, so these are from its plans.
BUILT_IN: dict[str, dict[str, Json]] = {
    "terraform_data": {
        "input": {"replacement": "never", "presence": "never"},
        "output": {"is_recomputed": True},
        "triggers_replace": {"replacement": "always", "presence": "always"},
    }
}

# Values for common types that refuse those which the probe makes up. With only one value, an argument gets no verdict.
SAMPLES: dict[str, dict[str, list[Any]]] = {
    "aws_s3_bucket_versioning": {"versioning_configuration.status": ["Enabled", "Suspended"]},
    "aws_elasticache_cluster": {
        "engine": ["memcached", "redis"],
        "engine_version": ["1.6.6", "7.0"],
        "num_cache_nodes": [1],
    },
    "azuread_administrative_unit": {"prevent_duplicate_names": [False]},
    "azuread_application": {"prevent_duplicate_names": [False]},
    "azuread_group": {"prevent_duplicate_names": [False], "security_enabled": [True], "visibility": ["Private"]},
    "azurerm_postgresql_flexible_server": {"storage_mb": [32768], "storage_tier": ["P4", "P6"]},
    "azurerm_application_gateway": {"sku.name": ["Standard_v2", "WAF_v2"], "sku.tier": ["Standard_v2", "WAF_v2"]},
    "azurerm_private_endpoint": {"private_service_connection.is_manual_connection": [False]},
    "google_compute_instance_template": {"disk.source_image": ["projects/a/global/images/a"]},
    "google_compute_region_instance_template": {"disk.source_image": ["projects/a/global/images/a"]},
}


class StandIn(BaseHTTPRequestHandler):
    """Stands in for every service and proxy. Providers retry a failed connection for minutes, but not a refusal."""

    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply: Json
        if self.path.startswith("/token"):
            claims = json.dumps({"oid": ACCOUNT, "tid": ACCOUNT, "appid": ACCOUNT}).encode()
            token = f"a.{base64.urlsafe_b64encode(claims).decode().rstrip('=')}.a"
            reply = {"access_token": token, "token_type": "Bearer", "expires_in": "86400"}
        elif self.headers.get("X-Amz-Target", "").endswith(".DescribeTable"):
            reply = {"Table": {"TableStatus": "ACTIVE"}}
        elif self.headers.get("X-Amz-Target", "").endswith(".ValidateStateMachineDefinition"):
            reply = {"result": "OK"}
        else:
            return self.send_error(403)
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_CONNECT = do_GET = do_HEAD = do_POST = do_PUT = answer

    def log_message(self, format: str, *args: Any) -> None:
        pass


def settings_of(name: str, url: str) -> Json | None:
    """What lets a provider configure itself with no account and no network. The rest are left unconfigured."""
    skips = ["skip_credentials_validation", "skip_requesting_account_id", "skip_region_validation"]
    aws = {"region": "us-east-1", "access_key": "a", "secret_key": "a", "max_retries": 1}
    azure = {"use_msi": True, "use_cli": False, "msi_endpoint": f"{url}/token", "tenant_id": ACCOUNT}
    settings: dict[str, Json] = {
        "aws": aws | dict.fromkeys(skips, True) | {"skip_metadata_api_check": "true"},
        "azuread": azure,
        "azurerm": azure | {"subscription_id": ACCOUNT, "skip_provider_registration": True},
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
        "ARM_PROVIDER_ENHANCED_VALIDATION": "false",
        "AWS_ENDPOINT_URL": url,
        "AWS_EC2_METADATA_DISABLED": "true",
        "GOGC": "400",
        "GOMAXPROCS": "1",
    }


def samples_of(type_name: str, home: Path) -> dict[str, list[Any]]:
    if type_name != "helm_release":
        return SAMPLES.get(type_name, {})
    # A release reads its chart while planning.
    versions = ["1.0.0", "2.0.0"]
    for word, version in zip(WORDS, versions):
        (home / word).mkdir(exist_ok=True)
        (home / word / "Chart.yaml").write_text(f"apiVersion: v2\nname: {word}\nversion: {version}\n")
    return {"chart": [f"./{it}" for it in WORDS], "version": versions, "values": [f"name: {it}" for it in WORDS]}


def probe_all(folder: Path, provider: Json, facts: dict[str, dict[str, Json]]) -> None:
    name = folder.name.rpartition("-")[0]
    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    config = None
    if (settings := settings_of(name, url)) is not None:
        root = shape.tree(provider["provider"]["block"])
        config = shape.config(root, {it: True for it in root.children if it.path == ("features",)}) | settings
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
