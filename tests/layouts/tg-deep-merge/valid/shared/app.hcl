terraform {
  source = "${get_repo_root()}/modules//app"
}

inputs = {
  zones = dependency.network.outputs.zones
  ports = [443]
  teams = { core = { members = ["bo"] }, web = { members = ["cy"] } }
}
