-- One run of `deskmate lsp`: the messages that it sends, and the events that we pass on.
local Buffers = require('deskmate.buffers')
local Rpc = require('deskmate.rpc')
local View = require('deskmate.view')
local changes = require('deskmate.changes')
local offers = require('deskmate.offers')
local windows = require('deskmate.windows')
local api = vim.api

local Link = {}
Link.__index = Link

local function folder(path)
  return { uri = vim.uri_from_fname(path), name = vim.fs.basename(path) }
end

function Link.start(command, on_status, on_exit)
  local self = setmetatable({ roots = {}, autocommands = {}, folder = vim.fn.getcwd(-1, -1) }, Link)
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
    initializationOptions = { deskmate = { protocol = 1 } },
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
end

function Link:offer_servers()
  self.rpc:notify('deskmate/languageServers', { servers = offers.language_servers() })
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
