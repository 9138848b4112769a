-- Keeps the link's copy of each buffer current. A keystroke only widens a range of lines, which is sent a moment later.
local files = require('deskmate.files')
local api = vim.api

local SIZE_LIMIT = 8 * 1024 * 1024
local PAUSE_MS = 15
local ENDINGS = { unix = '\n', dos = '\r\n', mac = '\r' }

local Buffers = {}
Buffers.__index = Buffers

function Buffers.new(rpc)
  return setmetatable({ rpc = rpc, shared = {}, pending = {} }, Buffers)
end

local function shareable(buf)
  local uri = files.uri(buf)
  return uri and api.nvim_buf_get_offset(buf, api.nvim_buf_line_count(buf)) <= SIZE_LIMIT and uri or nil
end

--- Params that turn the lines last sent into the present ones, or nil if there is no news.
local function news(buf, entry, modified)
  local options, version, count = vim.bo[buf], api.nvim_buf_get_changedtick(buf), api.nvim_buf_line_count(buf)
  local ending, final = ENDINGS[options.fileformat], options.endofline
  local summary = table.concat({ version, tostring(modified), ending, tostring(final) })
  if summary == entry.summary and not entry.head then
    return nil
  end
  local tail = math.min(entry.tail or 0, count, entry.sent)
  local head = math.min(entry.head or count, count - tail, entry.sent - tail)
  local new = api.nvim_buf_get_lines(buf, head, count - tail, true)
  local splice = { start = head, ['end'] = entry.sent - tail, new = new, count = count, ending = ending, final = final }
  entry.marks_stale = entry.marks_stale or #new > 1 or #new ~= splice['end'] - head -- they are sure to follow only typing
  entry.summary, entry.sent, entry.count, entry.head, entry.tail = summary, count, count, nil, nil
  return { textDocument = { uri = entry.uri, version = version }, splice = splice, modified = modified }
end

--- Send the whole buffer. `just_read` says that it is the file's text, though 'modified' may not be reset yet.
function Buffers:open(buf, just_read)
  local uri, entry = shareable(buf), self.shared[buf]
  if entry and entry.uri ~= uri then
    self:close(buf)
  end
  if not uri then
    return
  end
  entry = self.shared[buf] or { uri = uri }
  self.shared[buf], entry.summary, entry.sent, entry.outdated = entry, nil, 0, false
  entry.watched = entry.watched or self:watch(buf, entry)
  local params = news(buf, entry, vim.bo[buf].modified and not just_read)
  params.textDocument.languageId, params.bufnr = vim.bo[buf].filetype, buf
  params.encoding, params.diskChanged = vim.bo[buf].fileencoding, params.modified and files.changed_on_disk(buf)
  entry.filetype = params.textDocument.languageId
  self.rpc:notify('textDocument/didOpen', params)
end

function Buffers:close(buf)
  local entry = self.shared[buf]
  if entry then
    self.shared[buf] = nil
    self.rpc:notify('textDocument/didClose', { textDocument = { uri = entry.uri } })
  end
end

function Buffers:sync(buf)
  local entry = self.shared[buf]
  self.pending[buf] = nil
  if not entry or entry.outdated or entry.uri ~= shareable(buf) or entry.filetype ~= vim.bo[buf].filetype then
    return self:open(buf)
  end
  local params = news(buf, entry, vim.bo[buf].modified)
  if params then
    self.rpc:notify('textDocument/didChange', params)
  end
end

function Buffers:sync_pending()
  for buf in pairs(self.pending) do
    self:sync(buf)
  end
end

function Buffers:sync_all()
  for _, buf in ipairs(vim.list_extend(vim.tbl_keys(self.shared), api.nvim_list_bufs())) do
    self:sync(buf)
  end
end

function Buffers:sync_soon(buf)
  self.pending[buf] = true
  if not self.scheduled then
    self.scheduled = true
    vim.defer_fn(function()
      self.scheduled = false
      self:sync_pending()
    end, PAUSE_MS)
  end
end

function Buffers:resend()
  for _, entry in pairs(self.shared) do
    entry.outdated = true
  end
  self:sync_all()
end

function Buffers:saved(buf)
  self:sync(buf)
  local entry = self.shared[buf]
  if entry then
    self.rpc:notify('textDocument/didSave', { textDocument = { uri = entry.uri } })
    entry.summary = nil -- another BufWritePost handler may have modified it again
    self:sync(buf)
  end
end

function Buffers:find(uri)
  for buf, entry in pairs(self.shared) do
    if entry.uri == uri then
      return buf
    end
  end
end

--- Keeps `head` and `tail`: how many lines at each end are as they were last sent.
function Buffers:watch(buf, entry)
  local function forget()
    entry.outdated = true
    self:sync_soon(buf)
  end
  return api.nvim_buf_attach(buf, false, {
    on_lines = function(_, _, _, first, old_end, new_end)
      if self.rpc.closed or self.shared[buf] ~= entry then
        return true
      end
      local count = api.nvim_buf_line_count(buf)
      entry.head = math.min(entry.head or first, first)
      entry.tail = math.max(0, math.min(entry.tail or count, entry.count - old_end, count - new_end))
      entry.count = count
      self:sync_soon(buf)
    end,
    on_reload = forget,
    on_detach = function()
      entry.watched = false
      forget()
    end,
  })
end

return Buffers
