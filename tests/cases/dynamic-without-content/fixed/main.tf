data "cloudinit_config" "boot" {
  dynamic "part" {
    for_each = ["install", "start"]

    content {
      filename = "${part.value}.sh"
      content  = part.value
    }
  }
}
