-- deskmate for Neovim. See :help deskmate.
local M = {}

local NOT_AUTOMATIC = 3 -- the exit status of `deskmate lsp --auto` when mcp.autoStart is off

local link

local function complain(text)
  require('deskmate.status').complain(text)
end

--- The program, as a list.
function M.command()
  local given = vim.g.deskmate_command or 'deskmate'
  return type(given) == 'table' and given or { given }
end

--- Optional. `options.command` is the program, as a string or a list.
function M.setup(options)
  vim.g.deskmate_command = options and options.command or vim.g.deskmate_command
  vim.cmd('runtime plugin/deskmate.lua')
end

local function on_status(before, now)
  for _, root in ipairs(now) do
    if root.problem and not vim.iter(before):any(function(old)
      return old.problem == root.problem
    end) then
      complain(root.problem)
    end
  end
end

local function on_exit(ended, status, errors)
  if ended == link then
    link = nil
    if status ~= NOT_AUTOMATIC and vim.v.exiting == vim.NIL then
      complain(('the link has ended; run :Deskmate start. %s'):format(errors:match('[^\n]*$')))
    end
  end
end

local function launch(...)
  M.stop()
  local command = vim.list_extend(M.command(), { 'lsp', ... })
  if vim.fn.executable(command[1]) == 0 then
    return false
  end
  link = require('deskmate.link').start(command, on_status, on_exit)
  link.tentative = ... ~= nil
  return true
end

function M.start_if_wanted()
  if not link then
    launch('--auto')
  end
end

--- A link starts servers only as it begins, so one that lacks a server is replaced.
function M.start()
  local roots = M.roots()
  if not roots or vim.iter(roots):any(function(root)
    return not root.connected
  end) then
    M.restart()
  end
end

function M.stop()
  if link then
    link:stop()
    link = nil
  end
end

function M.restart()
  if not launch() then
    complain(('cannot run %s; install it, or set g:deskmate_command'):format(M.command()[1]))
  end
end

--- A list of { root, connected, pid, problem }, or nil when the link is not running.
function M.roots()
  return link and (link.ready or not link.tentative) and link.roots or nil
end

function M.describe(root)
  return ('%s: %s'):format(root.root, root.connected and 'attached to pid ' .. root.pid or root.problem or 'waiting for a server')
end

function M.status()
  local roots = M.roots()
  local lines = roots and vim.tbl_map(M.describe, roots) or { 'stopped' }
  vim.notify('deskmate: ' .. (#lines > 0 and table.concat(lines, '\n') or 'running, in no workspace yet'))
end

local function fetch(method, params)
  if not M.roots() then
    M.restart()
  end
  if link then
    link.rpc:request(method, params, function(result, problem)
      if result then
        require('deskmate.windows').present(result.text)
      else
        complain(problem)
      end
    end)
  end
end

--- Show what an agent would be told about the current file.
function M.context()
  local uri = require('deskmate.files').uri(0)
  if not uri then
    return complain('this buffer is not a file')
  end
  fetch('deskmate/context', { uri = uri })
end

--- Gather the source for the stack trace in these lines of the current buffer: { first, last }, counted from 1.
function M.diagnose(lines)
  if not lines then
    return complain("select a stack trace first: :'<,'>Deskmate diagnose")
  end
  local trace = table.concat(vim.api.nvim_buf_get_lines(0, lines[1] - 1, lines[2], false), '\n')
  fetch('deskmate/diagnose', { trace = trace })
end

local function reviewing(action, ...)
  if not M.roots() then
    M.restart()
  end
  if link and link:await_servers() then
    require('deskmate.review')[action](link, ...)
  end
end

function M.review()
  reviewing('list')
end

function M.next()
  reviewing('walk', 1)
end

function M.previous()
  reviewing('walk', -1)
end

--- The hunk at the cursor, those in `lines`, or with `all` every one.
function M.accept(lines, all)
  reviewing('settle', 'accept', { lines = lines, all = all })
end

--- The same. An agent that waits for approval is told the reason.
function M.reject(lines, all, reason)
  reviewing('settle', 'reject', { lines = lines, all = all, reason = reason })
end

function M.removed()
  require('deskmate.marks').toggle_removed()
end

return M
