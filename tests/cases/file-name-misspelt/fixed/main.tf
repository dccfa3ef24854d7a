output "result" {
  value = file("${path.module}/banner.txt")
}
