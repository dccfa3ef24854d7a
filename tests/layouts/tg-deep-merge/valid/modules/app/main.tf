variable "ports" {
  type = list(number)
}

variable "teams" {
  type = map(object({ members = list(string) }))
}

variable "mode" {
  type = string
}

variable "zones" {
  type = set(string)
}

variable "copies" {
  type = number
}

variable "spares" {
  type = number
}

variable "anything" {
  type = any
}

variable "parsed" {
  type = map(number)
}

variable "folder" {
  type = string
}

resource "terraform_data" "fact" {
  for_each = toset([
    join(",", var.ports),
    join(",", [for name, team in var.teams : "${name}:${join("+", team.members)}"]),
    var.mode,
    var.folder,
    join(",", var.zones),
    "${var.copies} ${var.spares} ${var.parsed.x}",
    var.anything[0],
    trimspace(file("${path.module}/names.txt")),
  ])
}
