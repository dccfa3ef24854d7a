provider "null" {}

output "name" {
  value = "part"
}
