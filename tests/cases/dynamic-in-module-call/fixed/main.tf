module "firewall" {
  source = "./modules/firewall"
  rules  = [for port in [80, 443] : { port = port }]
}
