module "firewall" {
  source = "./modules/firewall"

  dynamic "rules" {
    for_each = [80, 443]

    content {
      port = rules.value
    }
  }
}
