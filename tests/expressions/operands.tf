locals {
  greeting = "Hello, $${name}!"
  loop     = "%%{ for key, item in items }$${jsonencode([key, item])}%%{ endfor }"
  object   = { name = "a", port = 1, tags = ["x"] }
}

resource "terraform_data" "text" {
  input = "a"
}

resource "terraform_data" "number" {
  input = 1
}

resource "terraform_data" "flag" {
  input = true
}

resource "terraform_data" "list" {
  input = tolist(["a"])
}

resource "terraform_data" "set" {
  input = toset(["a"])
}

resource "terraform_data" "map" {
  input = tomap({ a = "x" })
}

resource "terraform_data" "tuple" {
  input = ["a", 1]
}

resource "terraform_data" "object" {
  input = local.object
}

resource "terraform_data" "objects" {
  input = tolist([local.object])
}

resource "terraform_data" "any" {
  input = try({ a = uuid() })
}
