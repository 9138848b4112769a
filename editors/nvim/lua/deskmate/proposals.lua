-- Edits that wait for the user's approval. The oldest has a tab page, with a diff of one of its files at a time.
local status = require('deskmate.status')
local api, fn = vim.api, vim.fn

local PAUSE_MS = 400

local M = {}

local queue = {}
local shown -- { proposal, origin, windows, buffers, index, ended, decided }; `buffers` has a pair for each file
local watching = false

function M.waiting()
  return #queue > 0
end

function M.in_front()
  return shown ~= nil and vim.list_contains(shown.windows, api.nvim_get_current_win())
end

local function scratch(proposal, file, side, lines, title)
  local buf = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(buf, ('deskmate://%s/%s/%s'):format(buf, side, file.name))
  vim.bo[buf].undolevels = -1
  api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  vim.bo[buf].undolevels, vim.bo[buf].modifiable = vim.go.undolevels, side == 'proposed' and file.editable
  vim.b[buf].deskmate_title, vim.b[buf].deskmate_proposal = title, proposal.id
  api.nvim_buf_call(buf, function()
    vim.cmd('silent! doautocmd <nomodeline> filetypedetect BufRead')
  end)
  return buf
end

local function pair(proposal, index)
  local file, total = proposal.files[index], #proposal.files + (proposal.more or 0)
  local what = file.kind == 'change' and '' or (file.from and ' moved from ' .. file.from or ' ' .. file.kind)
  local place = total > 1 and (' (file %d of %d, :Deskmate next)'):format(index, total) or ''
  return {
    scratch(proposal, file, 'now', file.before, file.name .. what .. place),
    scratch(proposal, file, 'proposed', file.after, proposal.author .. ' proposes: :Deskmate accept or reject'),
  }
end

--- Go this many files on.
function M.turn(steps)
  shown.index = (shown.index - 1 + steps) % #shown.proposal.files + 1
  shown.buffers[shown.index] = shown.buffers[shown.index] or pair(shown.proposal, shown.index)
  vim.cmd('diffoff!')
  for side, win in ipairs(shown.windows) do
    if fn.win_gotoid(win) == 1 then
      vim.cmd(('silent keepalt hide buffer %d | diffthis'):format(shown.buffers[shown.index][side]))
      vim.wo[win][0].winbar = ' %{b:deskmate_title}%<'
    end
  end
  vim.cmd('silent! keepjumps normal! gg]c[c')
end

--- Of the shown proposal, the files that the user has changed, each with their lines.
local function changed_files()
  local changed = {}
  for index, buffers in pairs(shown.buffers) do
    local file = shown.proposal.files[index]
    local lines = file.editable and api.nvim_buf_is_loaded(buffers[2]) and api.nvim_buf_get_lines(buffers[2], 0, -1, true)
    if lines and table.concat(lines, '\n') ~= table.concat(file.after, '\n') then
      table.insert(changed, { file = file, lines = lines })
    end
  end
  return changed
end

--- Without a verdict, what the user has typed in it would be lost, so that stays in a buffer.
local function close()
  local view, in_front, unsent = shown, M.in_front(), shown.decided and {} or changed_files()
  shown = nil
  for _, buffers in pairs(view.buffers) do
    vim.cmd(('silent! bwipeout! %d %d'):format(unpack(buffers)))
  end
  if in_front then
    fn.win_gotoid(view.origin)
  end
  for _, each in ipairs(unsent) do
    local buf = scratch(view.proposal, each.file, 'yours', each.lines, '')
    vim.bo[buf].buflisted = true
    status.say(('the edit was not made; your version is in :buffer %d'):format(buf))
  end
end

function M.show()
  if shown and shown.ended then
    close()
  end
  if shown then
    return fn.win_gotoid(shown.windows[2])
  end
  local view = { proposal = queue[1], origin = api.nvim_get_current_win(), buffers = { pair(queue[1], 1) }, index = 1 }
  vim.cmd(('silent tab sbuffer %d | rightbelow vsplit'):format(view.buffers[1][1]))
  view.windows = { fn.win_getid(1), fn.win_getid(2) }
  shown = view
  M.turn(0)
  api.nvim_create_autocmd('WinClosed', {
    group = 'deskmate',
    pattern = tostring(view.windows[2]),
    once = true,
    callback = vim.schedule_wrap(function()
      if shown == view then
        close()
        view.proposal.dismiss()
      end
    end),
  })
end

--- Keys that are on their way must reach the window that they were meant for, so windows change only in a pause.
local function when_user_pauses(before)
  local due = shown and shown.ended or (not shown and M.waiting())
  local mode = api.nvim_get_mode()
  local now = { api.nvim_get_current_win(), fn.getcurpos(), vim.b.changedtick, mode.mode }
  watching = due
  if not due then
    return
  elseif (mode.mode == 'n' or mode.mode == 'nt') and fn.state('mo') .. fn.getcmdwintype() == '' and vim.deep_equal(now, before) then
    watching = false
    return (M.waiting() and M.show or close)()
  end
  vim.defer_fn(function()
    when_user_pauses(now)
  end, PAUSE_MS)
end

local function changed()
  status.update({ proposals = #queue })
  if not watching then
    when_user_pauses()
  end
end

local function forget(id)
  queue = vim.tbl_filter(function(proposal)
    return proposal.id ~= id
  end, queue)
  if shown and shown.proposal.id == id then
    shown.ended = true
  end
  changed()
end

function M.add(link, proposal)
  function proposal.dismiss()
    if vim.list_contains(queue, proposal) then
      forget(proposal.id)
      link:request('deskmate/decide', { id = proposal.id, accept = false }, function() end)
    end
  end
  table.insert(queue, proposal)
  changed()
  status.say(proposal.author .. ' proposes an edit; see :Deskmate review')
end

function M.ended(params)
  forget(params.id)
  if params.reason ~= '' then
    status.say(params.reason)
  end
end

function M.end_all()
  while M.waiting() do
    forget(queue[1].id)
  end
end

local function users_versions(proposal)
  return vim.tbl_map(function(each)
    return { uri = each.file.uri, after = vim.deep_equal(each.lines, { '' }) and {} or each.lines }
  end, shown and shown.proposal == proposal and changed_files() or {})
end

--- The one in front, or with `command.all` every one.
function M.decide(link, accept, command)
  for _, proposal in ipairs(command.all and queue or { shown.proposal }) do
    local params = { id = proposal.id, accept = accept, files = users_versions(proposal), reason = command.reason }
    link:ask('deskmate/decide', params, function(result)
      if shown and shown.proposal == proposal then
        shown.decided = true
      end
      forget(proposal.id)
      status.say(result.text)
    end)
  end
  if shown and shown.ended then
    close()
  end
end

return M
