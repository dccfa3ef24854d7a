variable "tags" {
  type = map(string)
}
module "m" {
  source  = "./m"
  enabled = var.tags != {}
}
