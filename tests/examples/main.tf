# Three mistakes that tfeach finds and explains. Nothing here needs a provider.

variable "volumes" {
  type    = map(number)
  default = { data = 200, logs = 20 }
}

resource "terraform_data" "server" {
  count = 2
  input = templatefile("${path.module}/templates/motd.tftpl", { hostname = "app-${count.index}" })
}

# Each server should get each volume, but this block only iterates over the volumes.
resource "terraform_data" "volume" {
  for_each = var.volumes
  input = {
    server_id = terraform_data.server.id
    size_gb   = each.value
  }
}

# terraform.tfvars gives one network, not a map of them.
variable "network" {
  type = map(object({
    subnets = map(object({ cidr = string }))
  }))
}

resource "terraform_data" "subnet" {
  for_each = var.network.subnets
  input    = each.value.cidr
}
