-- `:checkhealth tfeach`
local health = vim.health

local function check_program(command)
  local program = command[1]
  if vim.fn.executable(program) == 0 then
    return health.error(('`%s` is not on PATH'):format(program), {
      "Install it, or give its place: vim.lsp.config('tfeach', { cmd = { '/path/to/tfeach', 'server' } })",
    })
  end
  local result = vim.system({ program, '--version' }, { text = true }):wait()
  if result.code == 0 then
    health.ok(('%s at %s'):format(vim.trim(result.stdout), vim.fn.exepath(program)))
  else
    health.error(('`%s --version` failed: %s'):format(program, vim.trim(result.stderr)))
  end
end

local function check_file_types(served)
  for _, name in ipairs({ 'main.tf', 'main.tofu', 'prod.tfvars', 'user-data.tftpl', 'terragrunt.hcl' }) do
    local filetype = vim.filetype.match({ filename = name, contents = { 'a = 1' } })
    if not served or vim.list_contains(served, filetype) then
      health.ok(('%s has the file type `%s`'):format(name, filetype))
    else
      health.warn(('%s has the file type `%s`, which tfeach is not started for'):format(name, filetype or ''), {
        "Add this plugin's folder to 'runtimepath' before `filetype on`, or add that file type to `filetypes`.",
      })
    end
  end
end

local function check_clients()
  -- Neovim has `is_enabled` from 0.11.2.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('tfeach') then
    return health.warn('The server is not enabled', { "Add vim.lsp.enable('tfeach') to init.lua." })
  end
  local clients = vim.lsp.get_clients({ name = 'tfeach' })
  for _, client in ipairs(clients) do
    health.ok('Running for ' .. (client.root_dir or 'single files'))
  end
  if #clients == 0 then
    health.info('Not running. It starts when a Terraform file is opened.')
  end
end

local function check()
  health.start('tfeach')
  if vim.fn.has('nvim-0.11') == 0 then
    return health.error('tfeach needs Neovim 0.11 or later')
  end
  local config = vim.lsp.config.tfeach
  if type(config.cmd) == 'table' then
    check_program(config.cmd)
  end
  check_file_types(config.filetypes)
  check_clients()
end

return { check = check }
