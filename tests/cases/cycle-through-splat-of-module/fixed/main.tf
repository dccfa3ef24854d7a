module "app" {
  source   = "./modules/app"
  count    = 1
  firewall = terraform_data.firewall.id
}

resource "terraform_data" "firewall" {
  input = module.app[0].name
}
