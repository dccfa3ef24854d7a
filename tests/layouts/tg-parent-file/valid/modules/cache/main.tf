variable "nodes" {
  type = number
}

variable "shards" {
  type = number
}

variable "stage" {
  type = string
}

variable "alias" {
  type = string
}

variable "users" {
  type = list(string)
}

resource "terraform_data" "fact" {
  for_each = toset(["${var.nodes} ${var.shards} ${var.stage} ${var.users[0]}", coalesce(var.alias, "no alias")])
}
