output "result" {
  value = file("${path.module}/baner.txt")
}
