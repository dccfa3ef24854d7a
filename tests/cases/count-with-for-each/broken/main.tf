variable "enabled" {
  default = true
}

resource "terraform_data" "queue" {
  count    = var.enabled ? 1 : 0
  for_each = toset(["mail", "jobs"])
}
