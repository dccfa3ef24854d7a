-- With this folder on the runtimepath, `vim.lsp.enable('tfeach')` starts the server.
return {
  cmd = { 'tfeach', 'server' },
  -- Neovim calls an empty .tf file `tf`, a .tpl file `smarty`, and Terragrunt's files `hcl`.
  filetypes = {
    'terraform',
    'tf',
    'terraform-vars',
    'opentofu',
    'opentofu-vars',
    'terraform-template',
    'smarty',
    'hcl',
    'terragrunt',
  },
  root_markers = { '.git', 'tfeach.toml', '.terraform' },
}
