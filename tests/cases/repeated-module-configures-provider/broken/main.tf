module "key" {
  source   = "./modules/key"
  for_each = toset(["ci", "deploy"])
}
