locals {
  prefix = "${values.region}-${basename(get_terragrunt_dir())}"
}

unit "queue" {
  source = "${get_repo_root()}/catalog/units/queue"
  path   = "queue"

  values = {
    prefix = local.prefix
  }
}
