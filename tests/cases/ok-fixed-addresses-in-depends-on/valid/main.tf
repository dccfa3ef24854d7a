variable "after" {
  default = []
}

locals {
  ready = terraform_data.disk[*].id
}

module "part" {
  source   = "./modules/part"
  for_each = toset(["a"])
}

resource "terraform_data" "disk" {
  count = 1
}

resource "terraform_data" "node" {
  depends_on = [terraform_data.disk[0], module.part["a"].name, var.after, local.ready]
}
