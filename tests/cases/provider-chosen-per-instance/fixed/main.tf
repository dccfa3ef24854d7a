provider "null" {
  alias = "east"
}

provider "null" {
  alias = "west"
}

resource "null_resource" "east" {
  provider = null.east
}

resource "null_resource" "west" {
  provider = null.west
}
