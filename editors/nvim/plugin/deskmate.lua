if vim.g.loaded_deskmate or vim.fn.has('nvim-0.10') == 0 then
  return
end
vim.g.loaded_deskmate = true

local review_actions = { 'review', 'next', 'previous', 'accept', 'reject', 'removed' }
local actions = { 'start', 'stop', 'restart', 'status', 'context', 'diagnose', unpack(review_actions) }

vim.api.nvim_create_user_command('Deskmate', function(command)
  local action, bang, rest = command.args:match('^(%a*)(!?)%s*(.*)')
  action = command.args == '' and 'status' or action
  if not vim.list_contains(actions, action) then
    return vim.notify('deskmate: choose one of ' .. table.concat(actions, ', '), vim.log.levels.ERROR)
  end
  local lines = command.range > 0 and { command.line1, command.line2 } or nil
  require('deskmate')[action](lines, command.bang or bang == '!', rest ~= '' and rest or nil)
end, {
  nargs = '?',
  range = true,
  bang = true,
  bar = true,
  desc = 'Share this editor with coding agents',
  complete = function(typed)
    return vim.tbl_filter(function(action)
      return vim.startswith(action, typed)
    end, actions)
  end,
})

for _, action in ipairs(review_actions) do
  vim.keymap.set('n', ('<Plug>(deskmate-%s)'):format(action), ('<Cmd>Deskmate %s<CR>'):format(action))
end
for _, action in ipairs({ 'accept', 'reject' }) do
  vim.keymap.set('x', ('<Plug>(deskmate-%s)'):format(action), (':Deskmate %s<CR>'):format(action), { silent = true })
end

local group = vim.api.nvim_create_augroup('deskmate', {})

-- A link that starts later must know whether the file has changed under a modified buffer.
vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufWritePost' }, {
  group = group,
  callback = function(event)
    require('deskmate.files').remember(event.buf, event.match)
  end,
})

local function start_if_wanted()
  require('deskmate').start_if_wanted()
end

if vim.v.vim_did_enter == 1 then
  vim.schedule(start_if_wanted)
else
  vim.api.nvim_create_autocmd('VimEnter', { group = group, once = true, callback = start_if_wanted })
end
