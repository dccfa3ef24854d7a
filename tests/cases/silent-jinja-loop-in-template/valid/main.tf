output "result" {
  value = templatefile("${path.module}/body.tftpl", { peers = ["a", "b"] })
}
