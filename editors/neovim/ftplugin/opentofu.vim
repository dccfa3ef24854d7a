" OpenTofu is written as Terraform is.
runtime! ftplugin/terraform.vim
