-- What a user would do in the current buffer. neovim.rs puts the steps to take in STEPS.
local steps = setmetatable({}, { __index = _G })

local function problems()
  return vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.WARN } })
end

function steps.wait_for_problems(count)
  local came = vim.wait(60000, function()
    return #problems() == count
  end, 5)
  assert(came, ('expected %d problems: %s'):format(count, vim.inspect(problems())))
end

function steps.repair_all(count, title)
  for left = count, 1, -1 do
    steps.wait_for_problems(left)
    local first = problems()[1]
    vim.api.nvim_win_set_cursor(0, { first.lnum + 1, first.col })
    vim.lsp.buf.code_action({
      apply = true,
      filter = function(action)
        return action.title:gsub(' %(.*in .*%)$', '') == title
      end,
    })
  end
  steps.wait_for_problems(0)
  vim.cmd('wall')
end

function steps.print_hover(line, column)
  assert(vim.wait(60000, function()
    return #vim.lsp.get_clients({ bufnr = 0 }) > 0
  end, 5))
  vim.api.nvim_win_set_cursor(0, { line, column - 1 })
  vim.lsp.buf.hover()
  assert(vim.wait(60000, function()
    return vim.b.lsp_floating_preview ~= nil
  end, 5))
  local popup = vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview)
  io.stdout:write(table.concat(vim.api.nvim_buf_get_lines(popup, 0, -1, true), '\n'))
end

local function wait_for_text(text)
  local function buffer()
    return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
  end
  assert(vim.wait(60000, function()
    return buffer():find(text, 1, true) ~= nil
  end, 5), ('no `%s` in %s'):format(text, buffer()))
end

-- Types at the end of a line and presses CTRL-X CTRL-O, which takes the only match.
function steps.complete(line, typed, result)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  -- The reply is used only while Insert mode lasts, so the wait has to happen inside it.
  vim.keymap.set('i', '<F2>', function()
    wait_for_text(result)
  end)
  vim.api.nvim_feedkeys(vim.keycode('A' .. typed .. '<C-x><C-o><F2><Esc>'), 'tx', false)
end

function steps.rename(line, column, name)
  vim.api.nvim_win_set_cursor(0, { line, column - 1 })
  vim.lsp.buf.rename(name)
  wait_for_text(name)
end

function steps.format()
  vim.lsp.buf.format({ timeout_ms = 60000 })
  vim.cmd('write')
end

function steps.syntax_at(line, column)
  return vim.fn.synIDattr(vim.fn.synID(line, column, false), 'name')
end

function steps.print_health()
  vim.cmd('checkhealth tfeach')
  io.stdout:write(table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n'))
end

local ok, failure = pcall(setfenv(assert(loadstring(vim.env.STEPS)), steps))
if not ok then
  io.stderr:write(failure, '\n')
end
vim.cmd(ok and 'qall!' or 'cquit 1')
