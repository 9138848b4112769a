-- The commands that list, walk, accept and reject agents' hunks. The server holds the hunks, and makes the changes.
local files = require('deskmate.files')
local proposals = require('deskmate.proposals')
local status = require('deskmate.status')
local windows = require('deskmate.windows')
local api, fn = vim.api, vim.fn

local M = {}

local list = { id = -1, hunks = {} } -- our quickfix list, and the hunk of each entry

local function is_listed()
  return fn.getqflist({ id = 0 }).id == list.id
end

local function entry(hunk)
  local text = hunk.settled and '(done) ' .. hunk.summary or hunk.summary
  return { bufnr = windows.buffer_for(hunk.uri), lnum = hunk.start + 1, text = text, valid = not hunk.settled }
end

local function with_hunks(link, callback)
  link:ask('deskmate/review', vim.empty_dict(), function(result)
    if #result.hunks == 0 then
      status.say('nothing to review')
    end
    callback(result.hunks)
  end)
end

--- Entries keep their places, so that :cnext skips none after an accept.
local function update_list(hunks)
  local by_id, known = {}, fn.getqflist({ id = list.id, idx = 0 })
  for _, hunk in ipairs(hunks) do
    by_id[hunk.id] = hunk
  end
  for index, old in ipairs(list.hunks) do
    list.hunks[index], by_id[old.id] = by_id[old.id] or vim.tbl_extend('force', old, { settled = true }), nil
  end
  vim.list_extend(list.hunks, vim.tbl_filter(function(hunk)
    return by_id[hunk.id] ~= nil
  end, hunks))
  if known.id ~= 0 then
    fn.setqflist({}, 'r', { id = list.id, idx = known.idx, items = vim.tbl_map(entry, list.hunks) })
  end
end

function M.refresh_list(link, wait)
  if is_listed() then
    (wait and link.ask or link.request)(link, 'deskmate/review', vim.empty_dict(), function(result)
      update_list(result.hunks)
    end)
  end
end

function M.list(link)
  if proposals.waiting() then
    return proposals.show()
  end
  with_hunks(link, function(hunks)
    list = { id = windows.fill_quickfix('deskmate review', vim.tbl_map(entry, hunks)), hunks = hunks }
    local win = api.nvim_get_current_win()
    vim.cmd('botright cwindow')
    fn.win_gotoid(win)
  end)
end

--- The nearest hunk in this direction (1 or -1): in this file, else in the next, round the ends of the list.
local function neighbour(hunks, direction)
  local uri, line, last = files.uri(0), fn.line('.'), fn.line('$')
  local ordered, passed = direction > 0 and hunks or vim.iter(hunks):rev():totable(), 0
  for index, hunk in ipairs(ordered) do
    if hunk.uri == uri and (math.min(hunk.start + 1, last) - line) * direction > 0 then
      return hunk
    elseif hunk.uri == uri then
      passed = index
    end
  end
  return ordered[passed % #ordered + 1]
end

--- So that :cnext goes on from there.
local function select_entry(hunk)
  for index, listed in ipairs(is_listed() and list.hunks or {}) do
    if listed.id == hunk.id then
      fn.setqflist({}, 'a', { idx = index })
    end
  end
end

function M.walk(link, direction)
  if proposals.in_front() then
    return proposals.turn(direction)
  end
  with_hunks(link, function(hunks)
    if #hunks > 0 then
      local hunk = neighbour(hunks, direction)
      windows.open(hunk.uri, { line = hunk.start, character = 0 }, true)
      select_entry(hunk)
      status.say(hunk.summary)
    end
  end)
end

local function chosen(command)
  local first, last = unpack(command.lines or { fn.line('.'), fn.line('.') })
  if command.all then
    return { all = true }
  elseif fn.win_gettype() == 'quickfix' and is_listed() then
    return { ids = vim.tbl_map(function(hunk)
      return hunk.id
    end, vim.list_slice(list.hunks, first, last)) }
  end
  return files.uri(0) and { uri = files.uri(0), start = first - 1, ['end'] = last }
end

--- `verdict` is 'accept' or 'reject'.
function M.settle(link, verdict, command)
  if proposals.in_front() or (proposals.waiting() and command.all) then
    return proposals.decide(link, verdict == 'accept', command)
  elseif proposals.waiting() then
    return proposals.show()
  end
  local params = chosen(command)
  if not params then
    return status.complain('this buffer is not a file; see :Deskmate review')
  end
  link:ask('deskmate/' .. verdict, params, function(result)
    status.say(result.text)
  end)
  M.refresh_list(link, true)
end

return M
