locals {
  stage = read_terragrunt_config(find_in_parent_folders("stage.hcl")).locals.stage
}

terraform {
  source = "${path_relative_from_include()}/modules//${basename(path_relative_to_include())}"

  extra_arguments "shards" {
    commands  = ["plan", "apply"]
    arguments = ["-var=shards=2", "-var-file", "${get_terragrunt_dir()}/more.tfvars"]
  }
}

inputs = {
  nodes = 5
}
