inputs = {
  names = [for kind in yamldecode(file("${get_terragrunt_dir()}/kinds.yaml")) : "${values.prefix}-${kind}"]
}
