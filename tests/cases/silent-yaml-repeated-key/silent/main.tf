resource "terraform_data" "queue" {
  for_each = yamldecode(file("${path.module}/queues.yaml"))
}
