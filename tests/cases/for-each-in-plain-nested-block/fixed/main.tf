data "cloudinit_config" "boot" {
  dynamic "part" {
    for_each = toset(["install", "start"])

    content {
      content = part.value
    }
  }
}
