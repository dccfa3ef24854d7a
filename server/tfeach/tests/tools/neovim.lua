-- Does what a user would in the current buffer. neovim.rs sets PROBLEMS and TITLE.

local function problems()
  return vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.WARN } })
end

local function wait_for_problems(count)
  local came = vim.wait(60000, function()
    return #problems() == count
  end, 5)
  assert(came, ('expected %d problems: %s'):format(count, vim.inspect(problems())))
end

local function repair_first()
  local first = problems()[1]
  vim.api.nvim_win_set_cursor(0, { first.lnum + 1, first.col })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title == vim.env.TITLE
    end,
  })
end

local ok, failure = pcall(function()
  local count = tonumber(vim.env.PROBLEMS)
  wait_for_problems(count)
  if vim.env.TITLE then
    for left = count - 1, 0, -1 do
      repair_first()
      wait_for_problems(left)
    end
    vim.cmd('wall')
  end
end)

if not ok then
  io.stderr:write(failure, '\n')
end
vim.cmd(ok and 'qall!' or 'cquit 1')
