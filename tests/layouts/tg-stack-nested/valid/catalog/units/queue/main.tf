variable "names" {
  type = set(string)
}

resource "terraform_data" "queue" {
  for_each = var.names
}
