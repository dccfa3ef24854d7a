output "result" {
  value = file("banner.txt")
}
