include "root" {
  path           = find_in_parent_folders("root.hcl")
  merge_strategy = "deep"
  expose         = true
}

include "app" {
  path           = "${get_path_to_repo_root()}/shared/app.hcl"
  merge_strategy = "deep"
}

locals {
  region = include.root.locals.region
  shared = read_terragrunt_config(find_in_parent_folders("shared/generated.hcl"))
  absent = read_terragrunt_config("absent.hcl", { inputs = { copies = 1 } })
}

generate = local.shared.generate

dependency "network" {
  config_path  = "../../${local.region}/network"
  skip_outputs = true
  mock_outputs = { zones = ["${local.region}-a"] }
}

inputs = merge(local.absent.inputs, jsondecode(read_tfvars_file("../../../shared/limits.tfvars")), {
  ports    = [8080]
  mode     = "plain"
  anything = toset(["b", "a"])
  parsed   = "{ x = 1 }"
  folder   = path_relative_to_include("app")
})
