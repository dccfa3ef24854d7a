data "cloudinit_config" "boot" {
  dynamic "part" {
    for_each = ["install", "start"]
    filename = "${part.value}.sh"
  }
}
