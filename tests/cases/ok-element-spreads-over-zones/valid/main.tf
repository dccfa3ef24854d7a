locals {
  names = ["app", "data", "admin"]
  zones = ["a", "b"]
}

resource "terraform_data" "subnet" {
  count = length(local.names)
  input = "${local.names[count.index]} ${element(local.zones, count.index)}"
}
