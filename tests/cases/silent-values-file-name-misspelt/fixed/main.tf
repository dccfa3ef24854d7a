variable "replicas" {
  default = 1
}

output "result" {
  value = var.replicas
}
