data "cloudinit_config" "boot" {
  part {
    for_each = toset(["install", "start"])
    content  = each.value
  }
}
