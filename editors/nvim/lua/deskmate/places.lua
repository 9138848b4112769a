-- Keeping the user's selection, cursors and marks on their text while lines come and go around them.
-- A hunk is {start, old, new}: after `start` lines, `old` lines become `new` lines.
local api, fn = vim.api, vim.fn

local M = {}

local VISUAL = { v = 'v', V = 'V', ['\22'] = '\22', s = 'v', S = 'V', ['\19'] = '\22' }

--- Where a line has gone, and whether it still exists.
local function follow(line, hunks)
  local shift, kept = 0, true
  for _, hunk in ipairs(hunks) do
    local start, old, new = unpack(hunk)
    if line > start + old then
      shift = shift + new - old
    elseif line > start + new then
      shift, kept = shift + start + new + 1 - line, false
    end
  end
  return line + shift, kept
end

local function moved(position, hunks)
  local line, kept = follow(position[2], hunks)
  return { position[1], line, position[3], position[4] }, kept
end

local function normal(keys)
  vim.cmd('noautocmd keepjumps normal! ' .. keys)
end

--- Call before a change, and call the result after it. A selection that cannot be followed is ended.
function M.hold_selection(buf)
  local mode = fn.mode()
  if buf ~= api.nvim_get_current_buf() or not VISUAL[mode] then
    return function() end
  end
  local anchor, cursor, wanted = fn.getpos('v'), fn.getpos('.'), fn.winsaveview().curswant
  return function(hunks)
    local from, from_kept = moved(anchor, hunks or {})
    local to, to_kept = moved(cursor, hunks or {})
    local marks = { fn.getpos("'<"), fn.getpos("'>") }
    if VISUAL[fn.mode()] then
      normal('\27')
    end
    if hunks and from_kept and to_kept then
      fn.setpos("'<", marks[1])
      fn.setpos("'>", marks[2])
      fn.setpos('.', from)
      normal(VISUAL[mode])
      fn.setpos('.', to)
      fn.winrestview({ curswant = wanted })
      if (fn.mode() == VISUAL[mode]) ~= (mode == VISUAL[mode]) then
        normal('\7') -- between Visual and Select mode
      end
    end
  end
end

--- The same for cursors and marks, which a reload leaves on their line numbers.
function M.hold_cursors(buf)
  local views, marks = {}, fn.getmarklist(buf)
  for _, win in ipairs(fn.win_findbuf(buf)) do
    views[win] = api.nvim_win_call(win, fn.winsaveview)
  end
  return function(hunks)
    for win, view in pairs(views) do
      view.lnum, view.topline = follow(view.lnum, hunks), (follow(view.topline, hunks))
      if api.nvim_win_is_valid(win) then
        api.nvim_win_call(win, function()
          fn.winrestview(view)
        end)
      end
    end
    for _, mark in ipairs(marks) do
      if mark.mark:match("^'[%l<>]$") then
        api.nvim_buf_call(buf, function()
          fn.setpos(mark.mark, (moved(mark.pos, hunks)))
        end)
      end
    end
  end
end

return M
