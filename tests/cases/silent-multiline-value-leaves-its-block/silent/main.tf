output "result" {
  value = yamldecode(templatefile("${path.module}/body.tftpl", { labels = { app = "cart", tier = "web" } }))
}
