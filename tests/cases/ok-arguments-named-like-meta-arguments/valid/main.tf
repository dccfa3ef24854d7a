locals {
  count    = 2
  for_each = { count = 1 }
  owner    = { name = "ana" }
}

resource "terraform_data" "node" {
  count = local.count
  input = [for each in [{ size = 1 }] : each.size + local.for_each.count]
}

output "sizes" {
  value = [for count in [1, 2] : count * 2]
}

output "owners" {
  value = local.owner[*].name
}
