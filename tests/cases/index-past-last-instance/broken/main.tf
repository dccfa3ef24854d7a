resource "terraform_data" "node" {
  count = 3
}

resource "terraform_data" "monitor" {
  input = terraform_data.node[3].id
}
