stack "eu" {
  source = "../catalog/stacks/region"
  path   = "eu"

  values = {
    region = "eu"
  }
}

unit "direct" {
  source                  = "../catalog/units/queue"
  path                    = "direct"
  no_dot_terragrunt_stack = true

  values = {
    prefix = "direct"
  }
}
