-- One run of `deskmate lsp`: the messages that it sends, and the events that we pass on.
local Buffers = require('deskmate.buffers')
local Rpc = require('deskmate.rpc')
local View = require('deskmate.view')
local changes = require('deskmate.changes')
local marks = require('deskmate.marks')
local offers = require('deskmate.offers')
local proposals = require('deskmate.proposals')
local review = require('deskmate.review')
local status = require('deskmate.status')
local windows = require('deskmate.windows')
local api = vim.api

local PATIENCE_MS = 20000

local Link = {}
Link.__index = Link

local function folder(path)
  return { uri = vim.uri_from_fname(path), name = vim.fs.basename(path) }
end

function Link.start(command, on_status, on_exit)
  local self = setmetatable({ roots = {}, hunks = {}, autocommands = {}, folder = vim.fn.getcwd(-1, -1) }, Link)
  self.rpc = Rpc.start(command, self:handlers(on_status), function(...)
    self:stop()
    on_exit(self, ...)
  end)
  self.buffers = Buffers.new(self.rpc)
  self.view = View.new(self.rpc, self.buffers)
  self.rpc:request('initialize', {
    processId = vim.fn.getpid(),
    clientInfo = { name = 'Neovim', version = tostring(vim.version()) },
    workspaceFolders = { folder(self.folder) },
    capabilities = { general = { positionEncodings = { 'utf-8' } } },
    initializationOptions = { deskmate = { protocol = 1, review = true } },
  }, function()
    self.ready = true
    self:listen()
    self.buffers:sync_all()
  end)
  return self
end

function Link:stop()
  self.rpc:close()
  while #self.autocommands > 0 do
    pcall(api.nvim_del_autocmd, table.remove(self.autocommands))
  end
  if not self.stopped then
    self.stopped = true
    marks.clear()
    proposals.end_all()
    status.update({ hunks = 0, files = 0 })
  end
end

function Link:wait_for(done)
  vim.wait(PATIENCE_MS, function()
    return self.rpc.closed or done()
  end, 2)
end

--- A link that has just begun would know of no hunks. False if it has ended.
function Link:await_servers()
  if not self.awaited then
    self:wait_for(function()
      return self.ready and vim.iter(self.roots):all(function(root)
        return root.connected or root.problem
      end)
    end)
  end
  self.awaited = true
  return not self.rpc.closed
end

--- In the background. A failure goes unreported.
function Link:request(method, params, on_result)
  self.rpc:request(method, params, function(result)
    return result and on_result(result)
  end)
end

--- A command waits for its answer, so that the next command finds the work done.
function Link:ask(method, params, on_result)
  local result, problem
  self.buffers:sync_all()
  self.rpc:request(method, params, function(...)
    result, problem = ...
  end)
  self:wait_for(function()
    return (result or problem) ~= nil
  end)
  if result then
    on_result(result)
  else
    status.complain(problem or 'the server has not answered')
  end
end

function Link:offer_servers()
  self.rpc:notify('deskmate/languageServers', { servers = offers.language_servers() })
end

--- Without `params.hunks` they are as before, so a pause in typing mostly costs nothing.
function Link:draw(params)
  local buf, hunks = self.buffers:find(params.uri), params.hunks or self.hunks[params.uri] or {}
  local entry = self.buffers.shared[buf] or {}
  for _, change in ipairs(params.removed or {}) do
    hunks[change[1] + 1].removed = change[2]
  end
  local changed = params.hunks ~= nil or (params.removed ~= nil and marks.shows_removed())
  self.hunks[params.uri], entry.marks_stale = hunks, entry.marks_stale or changed
  if buf and entry.marks_stale and (#hunks == 0 or params.version == api.nvim_buf_get_changedtick(buf)) then
    entry.marks_stale = false
    marks.draw(buf, hunks)
  end
end

function Link:handlers(on_status)
  return {
    ['deskmate/flush'] = function()
      self.buffers:sync_all()
      return { clock = changes.clock(), state = self.view:state() }
    end,
    ['deskmate/resend'] = function()
      self.buffers:resend()
      self.view:resend()
      self:offer_servers()
    end,
    ['deskmate/edit'] = function(order)
      return changes.edit(self.buffers, order)
    end,
    ['deskmate/save'] = function(order)
      return changes.save(self.buffers, order)
    end,
    ['deskmate/reload'] = function(params)
      for _, uri in ipairs(params.uris) do
        local buf = self.buffers:find(uri)
        if buf then
          changes.reload(buf, params.shifts and params.shifts[uri])
        end
      end
      self.buffers:sync_all()
    end,
    ['deskmate/moved'] = function(params)
      changes.follow(self.buffers, params.moves)
      self.buffers:sync_all()
    end,
    ['deskmate/hunks'] = function(params)
      self:draw(params)
    end,
    ['deskmate/reviewCount'] = function(params)
      status.update(params)
      review.refresh_list(self)
    end,
    ['deskmate/proposal'] = function(proposal)
      proposals.add(self, proposal)
    end,
    ['deskmate/proposalEnded'] = proposals.ended,
    ['deskmate/showList'] = windows.list_places,
    ['deskmate/diagnostics'] = function()
      return offers.diagnostics(self.buffers)
    end,
    ['deskmate/status'] = function(params)
      on_status(self.roots, params.roots)
      self.roots = params.roots
    end,
    ['window/showDocument'] = function(params)
      local answer, win = windows.show(params)
      if win then
        self.view.win, self.view.buf = win, api.nvim_win_get_buf(win)
      end
      return answer
    end,
  }
end

function Link:listen()
  local buffers, view = self.buffers, self.view
  local function on(events, callback, pattern)
    local id = api.nvim_create_autocmd(events, {
      group = 'deskmate',
      pattern = pattern,
      callback = function(event)
        callback(event.buf > 0 and event.buf or api.nvim_get_current_buf(), event)
      end,
    })
    table.insert(self.autocommands, id)
  end
  local function diagnostics_changed(buf)
    if buffers.shared[buf] then
      self.rpc:notify('deskmate/diagnosticsChanged', { uri = buffers.shared[buf].uri })
    end
  end

  on({ 'BufReadPost', 'BufNewFile' }, function(buf)
    buffers:open(buf, true)
  end)
  on('BufWritePost', function(buf, event)
    if event.match == api.nvim_buf_get_name(buf) then
      buffers:saved(buf)
    end
  end)
  on('FileChangedShell', changes.file_changed)
  on({ 'BufFilePost', 'BufModifiedSet', 'BufUnload' }, function(buf)
    buffers:sync_soon(buf)
  end)
  on({ 'BufEnter', 'BufLeave', 'WinLeave', 'FocusGained', 'FocusLost', 'VimSuspend' }, function(buf)
    buffers:sync(buf)
    view:report()
  end)
  -- A prompt stops timers, and most prompts come of a command or of leaving a mode.
  on('ModeChanged', function(_, event)
    buffers:sync_pending()
    view:mode_changed(event.match:match('(.*):(.*)'))
  end)
  on('DirChanged', function()
    local now = vim.fn.getcwd(-1, -1)
    if now ~= self.folder then
      local event = { added = { folder(now) }, removed = { folder(self.folder) } }
      self.folder = now
      self.rpc:notify('workspace/didChangeWorkspaceFolders', { event = event })
    end
  end, 'global')
  on('DiagnosticChanged', diagnostics_changed)
  on('User', diagnostics_changed, { 'ALELintPost', 'CocDiagnosticChange' })
  on('LspAttach', function()
    self:offer_servers()
  end)
end

return Link
