locals {
  region = basename(dirname(get_terragrunt_dir()))
}

inputs = {
  ports = [80]
  teams = { core = { members = ["ann"] } }
  mode  = ["replaced"]
}
