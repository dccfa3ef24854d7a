locals {
  networks = { east = { app = 1 }, west = { app = 2 } }
}

resource "terraform_data" "subnet" {
  for_each = merge([for network, subnets in local.networks : { for name, tag in subnets : name => tag }]...)
}
