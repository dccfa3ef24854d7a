resource "terraform_data" "disk" {
  count = 2
}

resource "terraform_data" "node" {
  count      = 2
  depends_on = [terraform_data.disk]
}
