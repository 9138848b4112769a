-- What an agent does to buffers: edit, save and reload. None of it prompts, or runs a formatter.
local files = require('deskmate.files')
local places = require('deskmate.places')
local api = vim.api

local M = {}

function M.clock()
  return math.floor(vim.uv.hrtime() / 1e6)
end

local function objection(buf, order)
  local mode = api.nvim_get_mode().mode
  if M.clock() > order.deadline then
    return 'the request came too late'
  elseif not buf or api.nvim_buf_get_changedtick(buf) ~= order.version then
    return 'the buffer has changed; read it again'
  elseif vim.bo[buf].readonly or not vim.bo[buf].modifiable then
    return 'the buffer is read-only'
  elseif mode:match('^r') or mode:match('^no') then
    return 'the user is in the middle of a command; try again'
  end
end

local function close_undo_block()
  vim.cmd('noautocmd let &l:undolevels = &l:undolevels')
end

local function edit(buf, order)
  for _, splice in ipairs(order.splices) do
    if not vim.deep_equal(api.nvim_buf_get_lines(buf, splice.start, splice.start + #splice.old, false), splice.old) then
      return 'those lines hold bytes that are not text'
    end
  end
  local typing = buf == api.nvim_get_current_buf() and api.nvim_get_mode().mode:match('^[iR]')
  local restore_selection, hunks = places.hold_selection(buf), {}
  api.nvim_buf_call(buf, function()
    close_undo_block()
    if order.joinUndo then
      pcall(vim.cmd.undojoin)
    end
    for _, splice in ipairs(order.splices) do
      api.nvim_buf_set_lines(buf, splice.start, splice.start + #splice.old, true, splice.new)
      table.insert(hunks, { splice.start, #splice.old, #splice.new })
    end
    close_undo_block()
  end)
  restore_selection(hunks)
  if order.final ~= nil then
    vim.bo[buf].endofline = order.final
  end
  if typing then -- what is typed next needs an undo step of its own
    api.nvim_feedkeys(vim.keycode('<C-G>u'), 'in', false)
  end
end

local function save(buf)
  local ok, problem
  api.nvim_buf_call(buf, function()
    ok, problem = pcall(vim.cmd, 'silent noautocmd write! ++p')
  end)
  if not ok then
    return tostring(problem):match('E%d+:[^\n]*') or tostring(problem)
  end
  files.remember(buf, api.nvim_buf_get_name(buf))
end

function M.edit(buffers, order)
  local buf = buffers:find(order.uri)
  local reason = objection(buf, order) or edit(buf, order)
  buffers:sync_all()
  return { done = not reason, reason = reason }
end

function M.save(buffers, order)
  local buf = buffers:find(order.uri)
  local reason = objection(buf, order) or save(buf)
  if not reason then
    buffers:saved(buf)
  end
  return { done = not reason, reason = reason }
end

--- Lets the reload that is about to happen be undone, however long the buffer is.
local function keep_undo()
  local limit = vim.o.undoreload
  if limit >= 0 then
    vim.o.undoreload = -1
    vim.schedule(function()
      vim.o.undoreload = limit
    end)
  end
end

--- For FileChangedShell. Neovim may notice an agent's write before we are told of it.
function M.file_changed(buf)
  if vim.bo[buf].modified or not files.uri(buf) then
    vim.v.fcs_choice = vim.v.fcs_choice == '' and 'ask' or vim.v.fcs_choice
  elseif vim.v.fcs_reason == 'deleted' then
    local name = vim.fn.strcharpart(vim.fs.basename(api.nvim_buf_get_name(buf)), 0, 40)
    api.nvim_echo({ { 'deskmate: deleted on disk: ' .. name } }, true, {})
  else
    keep_undo()
    vim.v.fcs_choice = 'edit'
  end
end

--- Bring a clean buffer up to date with its file. `shift` says how the lines of one version of it move.
function M.reload(buf, shift, renamed)
  local known_current = api.nvim_buf_is_loaded(buf) and vim.b[buf].deskmate_stamp and not files.changed_on_disk(buf)
  if not api.nvim_buf_is_loaded(buf) or vim.bo[buf].modified or (known_current and not renamed) then
    return
  elseif vim.fn.getcmdwintype() ~= '' then -- no file can be read until that window is closed
    local retry = vim.schedule_wrap(function()
      M.reload(buf, shift, renamed)
    end)
    api.nvim_create_autocmd('CmdwinLeave', { group = 'deskmate', once = true, callback = retry })
    return
  end
  local tick = api.nvim_buf_get_changedtick(buf)
  local restore_selection, restore_cursors = places.hold_selection(buf), places.hold_cursors(buf)
  keep_undo()
  if renamed or api.nvim_buf_get_offset(buf, api.nvim_buf_line_count(buf)) <= 1 then
    api.nvim_buf_call(buf, function() -- :checktime would ask about a file that is new to the buffer
      vim.cmd('silent! keepalt keepjumps edit')
    end)
  else
    vim.cmd('silent! checktime ' .. buf)
  end
  if api.nvim_buf_get_changedtick(buf) ~= tick then
    local hunks = shift and shift.version == tick and shift.count == api.nvim_buf_line_count(buf) and shift.hunks
    if hunks then
      restore_cursors(hunks)
    end
    restore_selection(hunks)
  end
end

--- A buffer that had this name hands its windows over, unless it has unsaved text.
local function rename(buffers, buf, path)
  for _, other in ipairs(api.nvim_list_bufs()) do
    if other ~= buf and api.nvim_buf_get_name(other) == path then
      if vim.bo[other].modified then
        return false
      end
      for _, win in ipairs(vim.fn.win_findbuf(other)) do
        api.nvim_win_set_buf(win, buf)
      end
      buffers:close(other)
      api.nvim_buf_delete(other, { force = true })
    end
  end
  buffers:close(buf) -- before another takes its name
  api.nvim_buf_call(buf, function()
    vim.cmd('silent keepalt file ' .. vim.fn.fnameescape(path))
  end)
  return true
end

--- Give buffers the names that their files have moved to. One may move to where another was.
function M.follow(buffers, moves)
  local targets = {}
  for _, move in ipairs(moves) do
    move.buf, targets[vim.uri_to_fname(move.newUri)] = buffers:find(move.oldUri), true
  end
  for _, move in ipairs(moves) do
    if move.buf and targets[vim.uri_to_fname(move.oldUri)] then
      rename(buffers, move.buf, vim.fn.tempname())
    end
  end
  for _, move in ipairs(moves) do
    if move.buf and rename(buffers, move.buf, vim.uri_to_fname(move.newUri)) then
      M.reload(move.buf, move.shift, true) -- or :write would take the file for another's
    end
  end
end

return M
