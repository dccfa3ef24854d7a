locals {
  apps = { alpha = 1, beta = 2 }
}
resource "terraform_data" "own" {
  for_each = local.apps
}
module "api" {
  source = "./api"
  names  = local.apps
}
