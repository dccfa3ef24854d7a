variable "bastion" {
  default = false
}

resource "terraform_data" "bastion" {
  count = var.bastion ? 1 : 0
}

resource "terraform_data" "record" {
  input = terraform_data.bastion[0].id
}
