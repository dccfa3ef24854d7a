output "result" {
  value = fileexists("${path.module}/baner.txt") ? file("${path.module}/baner.txt") : ""
}
