output "result" {
  value = templatefile("${path.module}/body.tftpl", { hosts = [{ name = "a", port = null }] })
}
