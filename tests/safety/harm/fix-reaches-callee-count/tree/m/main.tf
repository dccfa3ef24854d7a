variable "enabled" {}
resource "terraform_data" "x" {
  count = var.enabled ? 1 : 0
}
