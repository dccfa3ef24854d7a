" OpenTofu is written as Terraform is.
runtime! syntax/terraform.vim
