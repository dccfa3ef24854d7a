"""Generated projects, for the kinds of work and the sizes that real repositories lack."""

import subprocess
from pathlib import Path

MODULE = """variable "name" {
  type = string
}

variable "hosts" {
  type = map(object({ size = optional(number, 1), ports = list(number) }))
}

locals {
  ports = merge([
    for name, host in var.hosts : { for port in host.ports : "${name}/${port}" => { host = name, port = port } }
  ]...)
}

resource "terraform_data" "host" {
  for_each = var.hosts
  input    = "${var.name}-${each.key}-${each.value.size}"
}

resource "terraform_data" "port" {
  for_each = local.ports
  input    = { host = terraform_data.host[each.value.host].id, port = each.value.port }
}

output "ids" {
  value = { for name, host in terraform_data.host : name => host.id }
}
"""

ROOT = """variable "name" {
  type    = string
  default = "site"
}

variable "hosts" {
  type = map(object({ size = optional(number, 1), ports = list(number) }))
}

module "site" {
  source = "../module"
  name   = var.name
  hosts  = var.hosts
}

resource "terraform_data" "check" {
  for_each = yamldecode(file("${path.module}/checks.yaml"))
  input    = templatefile("${path.module}/check.tftpl", { name = each.key, path = each.value.path })
}
"""


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / ".git").mkdir(exist_ok=True)
    return folder


def fleet(folder: Path, roots: int, hosts: int) -> Path:
    """Roots that each call one module, with a values file, a YAML file and a template. A host makes four instances."""
    entries = "".join(f"  host-{n} = {{ size = {n % 7}, ports = [80, {1024 + n % 999}] }}\n" for n in range(hosts))
    own = {
        "main.tf": ROOT,
        "terraform.tfvars": f"hosts = {{\n{entries}}}\n",
        "checks.yaml": "".join(f"check-{n}:\n  path: /{n}\n" for n in range(hosts)),
        "check.tftpl": "check ${name} at ${path}\n",
    }
    files = {f"root-{n}/{name}": text for n in range(roots) for name, text in own.items()}
    return write(folder, {"module/main.tf": MODULE, **files})


def values_file(folder: Path, megabytes: float) -> Path:
    line = (
        '  rule-{0:06} = {{ source = "10.{1}.0.0/16", ports = [80, 443], note = "allows the traffic of rule {0}" }}\n'
    )
    count = int(megabytes * 1e6 / len(line.format(0, 0)))
    declaration = "map(object({ source = string, ports = set(number), note = optional(string) }))"
    main = f'variable "rules" {{\n  type = {declaration}\n}}\n\n'
    main += 'output "sources" {\n  value = toset([for rule in var.rules : rule.source])\n}\n'
    entries = "".join(line.format(n, n % 256) for n in range(count))
    return write(folder, {"main.tf": main, "terraform.tfvars": f"rules = {{\n{entries}}}\n"})


def faults(folder: Path, count: int) -> Path:
    block = 'resource "terraform_data" "zone_{0}" {{\n  for_each = ["a", "b"]\n  input    = each.key\n}}\n\n'
    return write(folder, {"main.tf": "".join(block.format(n) for n in range(count))})


def faulty_roots(folder: Path, count: int) -> Path:
    """Each has a finding of its own."""
    for n in range(count):
        faults(folder / f"root-{n}", 1)
    return folder


def faulty_units(folder: Path, count: int) -> Path:
    """All have the same two findings in one block, so verifying the fix of one meets the other in every unit."""
    arguments = '  input            = var.hosts["wbe"]\n  triggers_replace = var.hosts["database"]\n'
    return write(units(folder, count), {"module/faults.tf": f'resource "terraform_data" "first" {{\n{arguments}}}\n'})


def counted(folder: Path, count: int) -> Path:
    """The block on line 1 can go from `count` to `for_each`."""
    names = ", ".join(f'"user-{n}"' for n in range(count))
    block = 'resource "terraform_data" "user" {\n  count = length(local.names)\n  input = local.names[count.index]\n}\n'
    return write(folder, {"main.tf": f"{block}\nlocals {{\n  names = [{names}]\n}}\n"})


def units(folder: Path, count: int) -> Path:
    """Terragrunt units of one module. Each reads the outputs of the first of its ten."""
    files = {"module/main.tf": MODULE, "root.hcl": 'inputs = {\n  name = path_relative_to_include()\n}\n'}
    for n in range(count):
        unit = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n'
        unit += 'terraform {\n  source = "../../module"\n}\n'
        hosts = "{ web = { ports = [80, 443] } }"
        if n % 10:
            unit += f'dependency "first" {{\n  config_path = "../unit-{n - n % 10}"\n}}\n'
            hosts = "{ for name, _ in dependency.first.outputs.ids : name => { ports = [80] } }"
        files[f"live/unit-{n}/terragrunt.hcl"] = unit + f"inputs = {{\n  hosts = {hosts}\n}}\n"
    return write(folder, files)


def commit(folder: Path) -> Path:
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for command in ["init"], ["add", "--all"], [*author, "commit", "--message=base"]:
        subprocess.run(["git", "-C", folder, *command], check=True, capture_output=True)
    return folder


def renamed(folder: Path) -> Path:
    """Commits a project that has `MODULE`, then renames a resource there with no move."""
    return write(commit(folder), {"module/main.tf": MODULE.replace('"port" {', '"listener" {')})
