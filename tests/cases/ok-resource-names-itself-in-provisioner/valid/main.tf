resource "terraform_data" "node" {
  count = 2

  connection {
    host = terraform_data.node[0].id
  }

  provisioner "local-exec" {
    command = "join ${terraform_data.node[0].id}"
  }

  lifecycle {
    postcondition {
      condition     = self.id != ""
      error_message = "The node has no ID."
    }
  }
}

resource "terraform_data" "host" {
  for_each = toset(["a"])

  provisioner "local-exec" {
    when    = destroy
    command = "${path.module}/leave ${each.key} ${self.id}"
  }
}

removed {
  from = terraform_data.old

  provisioner "local-exec" {
    when    = destroy
    command = "leave ${each.key}"
  }
}
