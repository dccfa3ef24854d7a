variable "zones" {
  default = ["a", "b"]
}

variable "replicas" {
  default = 2

  validation {
    condition     = var.replicas <= local.most
    error_message = "There are more replicas than zones."
  }
}

locals {
  most = length(var.zones)
}

resource "terraform_data" "replica" {
  count = var.replicas
}
