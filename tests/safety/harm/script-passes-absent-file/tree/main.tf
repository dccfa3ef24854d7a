variable "users" {
  type    = list(string)
  default = []
}
resource "terraform_data" "u" {
  count            = length(var.users)
  triggers_replace = var.users[count.index]
}
