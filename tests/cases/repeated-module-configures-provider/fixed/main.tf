provider "tls" {
  proxy {
    from_env = true
  }
}

module "key" {
  source   = "./modules/key"
  for_each = toset(["ci", "deploy"])
}
