variable "names" {}
resource "terraform_data" "x" {
  for_each = var.names
}
