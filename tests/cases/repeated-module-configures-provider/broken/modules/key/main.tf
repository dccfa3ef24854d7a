provider "tls" {
  proxy {
    from_env = true
  }
}

resource "tls_private_key" "this" {
  algorithm = "ED25519"
}
