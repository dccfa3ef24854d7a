variable "rules" {
  type    = list(object({ port = number }))
  default = []
}
