variable "firewall" {}

resource "terraform_data" "server" {
  input = var.firewall
}

output "name" {
  value = "app"
}
