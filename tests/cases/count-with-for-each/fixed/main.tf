variable "enabled" {
  default = true
}

resource "terraform_data" "queue" {
  for_each = toset([for name in ["mail", "jobs"] : name if var.enabled])
}
