resource "terraform_data" "public" {
  for_each = { for port, name in { 443 = "tls", 22 = "ssh" } : port => name if contains(["80", "443"], port) }
}
