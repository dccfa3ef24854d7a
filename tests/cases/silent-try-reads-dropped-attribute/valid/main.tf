variable "checks" {
  type = map(object({ path = string }))
}

output "result" {
  value = [for check in var.checks : try(check.timeout, 30)]
}
