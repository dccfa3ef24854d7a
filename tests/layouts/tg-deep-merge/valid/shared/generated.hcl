generate "values" {
  path              = "shared.auto.tfvars.json"
  if_exists         = "overwrite"
  disable_signature = true
  contents          = jsonencode({ copies = 2 })
}
