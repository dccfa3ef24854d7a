variable "checks" {
  type = map(object({ path = string, timeout = optional(number, 30) }))
}

output "result" {
  value = [for check in var.checks : try(check.timeout, 30)]
}
