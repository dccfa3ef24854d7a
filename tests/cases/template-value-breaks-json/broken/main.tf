output "result" {
  value = jsondecode(templatefile("${path.module}/body.tftpl", { title = "the \"main\" disk" }))
}
