-- With this folder on the runtimepath, `vim.lsp.enable('tfeach')` starts the server.
return {
  cmd = { 'tfeach', 'server' },
  -- Neovim calls an empty .tf file `tf`, and a .tpl file `smarty`.
  filetypes = { 'terraform', 'tf', 'terraform-vars', 'opentofu', 'opentofu-vars', 'terraform-template', 'smarty' },
  root_markers = { '.git', 'tfeach.toml', '.terraform' },
}
