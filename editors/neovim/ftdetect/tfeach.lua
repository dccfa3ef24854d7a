vim.filetype.add({ extension = { tftpl = 'terraform-template', tofu = 'opentofu' } })
