include {
  path   = find_in_parent_folders()
  expose = true
}

inputs = {
  stage = include.locals.stage
  alias = null
}
