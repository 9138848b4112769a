-- Putting things on the screen.
local changes = require('deskmate.changes')
local marks = require('deskmate.marks')
local status = require('deskmate.status')
local api, fn = vim.api, vim.fn

local M = {}

--- Whether the window may be given another buffer: no terminal, panel or float, and nothing is lost by hiding.
local function lendable(win)
  local buffer = vim.bo[api.nvim_win_get_buf(win)]
  return buffer.buftype == ''
    and fn.win_gettype(win) == ''
    and not (vim.wo[win].winfixbuf or vim.wo[win].diff)
    and not (buffer.modified and (buffer.bufhidden ~= '' or vim.o.autowrite or vim.o.autowriteall))
end

local function window_for(buf, busy)
  local current = api.nvim_get_current_win()
  local windows = vim.list_extend({ current, fn.win_getid(fn.winnr('#')) }, api.nvim_tabpage_list_wins(0))
  windows = vim.iter(windows):filter(function(win)
    return win ~= 0 and not (busy and win == current)
  end):totable()
  return vim.iter(windows):find(function(win)
    return api.nvim_win_get_buf(win) == buf
  end) or vim.iter(windows):find(lendable) or api.nvim_open_win(buf, false, { split = 'above', win = -1 })
end

function M.buffer_for(uri)
  return fn.bufadd(vim.uri_to_fname(uri))
end

--- Returns the window. The focus stays in a terminal, and wherever the user is typing.
function M.open(uri, start, take_focus)
  local buf = M.buffer_for(uri)
  changes.reload(buf)
  local messages = vim.o.shortmess
  vim.opt.shortmess:append('A') -- no prompt about a swap file
  vim.cmd('silent! call bufload(' .. buf .. ')')
  vim.o.shortmess = messages
  vim.bo[buf].buflisted = true
  local busy = api.nvim_get_mode().mode ~= 'n' or vim.bo.buftype == 'terminal'
  local win = window_for(buf, busy)
  api.nvim_win_call(win, function()
    vim.cmd('silent hide buffer ' .. buf)
    if start then
      vim.cmd("normal! m'")
      fn.cursor(start.line + 1, start.character + 1)
      vim.cmd('normal! zvzz')
    end
  end)
  if take_focus and not busy then
    api.nvim_set_current_win(win)
  end
  return win
end

--- `window/showDocument`.
function M.show(params)
  if fn.getcmdwintype() ~= '' then
    return { success = false, reason = 'the command-line window is open' }
  end
  local win = M.open(params.uri, params.selection and params.selection.start, params.takeFocus)
  if params.selection then
    marks.highlight(api.nvim_win_get_buf(win), params.selection)
  end
  return { success = true }, win
end

--- Returns the list's id. The user's own list stays, one :colder away.
function M.fill_quickfix(title, items)
  fn.setqflist({}, fn.getqflist({ title = 0 }).title == title and 'r' or ' ', { title = title, items = items })
  return fn.getqflist({ id = 0 }).id
end

function M.list_places(params)
  M.fill_quickfix('deskmate show', vim.tbl_map(function(place)
    local start = place.range and place.range.start or { line = 0, character = 0 }
    return { bufnr = M.buffer_for(place.uri), lnum = start.line + 1, col = start.character + 1, text = place.text }
  end, params.places))
  status.say(#params.places .. ' places; see :copen')
end

--- Text to paste into a chat: in a scratch window, and in the unnamed register and the clipboard.
function M.present(text)
  vim.cmd('botright new')
  vim.bo.buftype, vim.bo.bufhidden, vim.bo.swapfile, vim.bo.buflisted = 'nofile', 'wipe', false, false
  vim.bo.modeline, vim.bo.filetype = false, 'deskmate'
  api.nvim_buf_set_lines(0, 0, -1, true, vim.split(text, '\r?\n'))
  fn.setreg('"', text)
  if fn.has('clipboard') == 1 then
    pcall(fn.setreg, '+', text)
  end
end

return M
