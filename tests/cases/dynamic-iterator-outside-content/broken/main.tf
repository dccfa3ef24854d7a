locals {
  steps = ["install", "start"]
}

data "cloudinit_config" "boot" {
  dynamic "part" {
    for_each = local.steps

    content {
      content = part.value
    }
  }

  part {
    content = "echo finished ${part.value}"
  }
}
