variable "disks" {
  type    = map(number)
  default = { logs = 20 }
}

resource "terraform_data" "guarded" {
  for_each = var.disks != {} ? zipmap(keys(var.disks), values(var.disks)) : {}
}

resource "terraform_data" "sized" {
  for_each = { for name, size in var.disks : "${name}-${size}" => size }
}
