locals {
  apps = { alpha = 1, beta = 2 }
}
resource "terraform_data" "own" {
  for_each = local.apps
}
variable "stage" {}
resource "terraform_data" "backup" {
  for_each = var.stage != "dev" && !(var.stage == "test") ? local.apps : {}
}
