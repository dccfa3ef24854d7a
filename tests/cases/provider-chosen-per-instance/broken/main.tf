provider "null" {
  alias = "east"
}

provider "null" {
  alias = "west"
}

resource "null_resource" "site" {
  for_each = toset(["east", "west"])
  provider = each.key == "east" ? null.east : null.west
}
