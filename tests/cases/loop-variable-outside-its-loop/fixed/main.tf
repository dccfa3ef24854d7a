locals {
  teams = { web = [{ name = "ana", active = true }, { name = "bo", active = false }] }
}

output "active" {
  value = flatten([for members in local.teams : [for member in members : member.name if member.active]])
}
