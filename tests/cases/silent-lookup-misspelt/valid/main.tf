variable "check" {
  type    = object({ timeout = number })
  default = { timeout = 5 }
}

output "result" {
  value = lookup(var.check, "timout", var.check.timeout)
}
