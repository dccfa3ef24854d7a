output "zones" {
  value = ["real"]
}
