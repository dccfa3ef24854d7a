locals {
  accounts = { billing = true, legacy = false }
}

import {
  for_each = { for name, open in local.accounts : name => open if open }
  to       = terraform_data.account[each.key]
  id       = each.key
}

resource "terraform_data" "account" {
  for_each = { for name, open in local.accounts : name => open if open }
}
