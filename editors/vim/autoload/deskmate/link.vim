vim9script
# One run of `deskmate lsp`: the messages that it sends, and the events that we pass on.

import autoload './buffers.vim'
import autoload './changes.vim'
import autoload './files.vim'
import autoload './linters.vim'
import autoload './marks.vim'
import autoload './proposals.vim'
import autoload './requests.vim'
import autoload './review.vim'
import autoload './rpc.vim'
import autoload './status.vim'
import autoload './view.vim'
import autoload './windows.vim'

const NOT_AUTOMATIC = 3  # the exit status of `deskmate lsp --auto` when mcp.autoStart is off
const RETRY_MS = 25

var roots: list<dict<any>> = []
var hunks: dict<list<dict<any>>> = {}  # by URI, as last sent
var folder = ''
var tentative = false  # until a link started with --auto has answered
var ready = false
var awaited = false

export def Started(): bool
  return rpc.Running() && !tentative
enddef

export def LacksServer(): bool
  return !copy(roots)->filter((_, root) => !root.connected)->empty()
enddef

export def Start(command: list<string>, automatic: bool): bool
  Stop()
  if !executable(command[0])
    return false
  endif
  [tentative, folder] = [automatic, getcwd(-1)]
  rpc.Start(command + ['lsp'] + (automatic ? ['--auto'] : []), (message) => Receive(message, 0), Ended)
  rpc.Request('initialize', {
    processId: getpid(),
    clientInfo: {name: 'Vim', version: string(v:versionlong)},
    workspaceFolders: [Folder(folder)],
    capabilities: {general: {positionEncodings: ['utf-8']}},
    initializationOptions: {deskmate: {protocol: 1, review: true}},
  }, (_) => {
    if rpc.Running()
      [tentative, ready] = [false, true]
      Listen()
      buffers.SyncAll()
    endif
  })
  return true
enddef

export def Stop()
  rpc.Stop()
  buffers.CloseAll()
  silent! autocmd! deskmate_link
  if ready
    marks.Clear()
    proposals.EndAll()
    status.Update({hunks: 0, files: 0})
  endif
  [roots, hunks, ready, awaited] = [[], {}, false, false]
enddef

# A link that has just begun would know of no hunks. False if it has ended.
export def AwaitServers(): bool
  if !awaited
    requests.WaitFor(() => ready && copy(roots)->filter((_, root) => !root.connected && empty(root.problem))->empty())
  endif
  awaited = true
  return rpc.Running()
enddef

export def Status(): string
  const Describe = (_, root: dict<any>): string =>
    root.root .. ': ' .. (root.connected ? $'attached to pid {root.pid}' : root.problem ?? 'waiting for a server')
  return !Started() ? 'stopped' : mapnew(roots, Describe)->join("\n") ?? 'running, in no workspace yet'
enddef

def Ended(code: number, error: string)
  Stop()
  if code != NOT_AUTOMATIC && v:exiting == null
    status.Complain('the link has ended; run :Deskmate start. ' .. error)
  endif
enddef

def Folder(path: string): dict<string>
  return {uri: files.UriOf(path), name: fnamemodify(path, ':t')}
enddef

def Flush(_): dict<any>
  buffers.SyncAll()
  return {clock: changes.Clock(), state: view.State() ?? null}
enddef

def Resend(_): dict<any>
  buffers.Resend()
  view.Resend()
  return {}
enddef

def Reload(params: dict<any>): dict<any>
  for uri in params.uris
    const buf = buffers.Find(uri)
    if buf != 0
      changes.Reload(buf, get(params, 'shifts', {})->get(uri, {}))
    endif
  endfor
  buffers.SyncAll()
  return {}
enddef

def Follow(params: dict<any>): dict<any>
  changes.Follow(params.moves)
  buffers.SyncAll()
  return {}
enddef

# Without `params.hunks` they are as before, so a pause in typing mostly costs nothing.
def Draw(params: dict<any>)
  const buf = buffers.Find(params.uri)
  if has_key(params, 'hunks') || !has_key(hunks, params.uri)  # an assignment checks the type of every hunk
    hunks[params.uri] = get(params, 'hunks', [])
  endif
  for [index, lines] in get(params, 'removed', [])
    extend(hunks[params.uri][index], {removed: lines})
  endfor
  const changed = has_key(params, 'hunks') || (has_key(params, 'removed') && marks.ShowsRemoved())
  if buf != 0 && (changed || getbufvar(buf, 'deskmate_marks_stale', false))
    const fitting = empty(hunks[params.uri]) || params.version == getbufvar(buf, 'changedtick')
    setbufvar(buf, 'deskmate_marks_stale', !fitting)
    if fitting
      marks.Draw(buf, hunks[params.uri])
    endif
  endif
enddef

def NoteStatus(params: dict<any>): dict<any>
  const known = mapnew(roots, (_, root) => root.problem)
  roots = params.roots
  for root in roots
    if !empty(root.problem) && index(known, root.problem) < 0
      status.Complain(root.problem)
    endif
  endfor
  return {}
enddef

# Those that touch the screen or a buffer wait for a quiet moment, for at most this many ms.
def Patience(message: dict<any>): number
  const limits = {'deskmate/edit': 1000, 'deskmate/save': 1000, 'window/showDocument': 1000}
  return ReadsFiles(message) ? v:numbermax : get(limits, message.method, -1)
enddef

def ReadsFiles(message: dict<any>): bool
  return message.method == 'deskmate/reload' || message.method == 'deskmate/moved'
enddef

# Acts on the notifications that need no quiet moment. False for any other message.
def Noticed(method: string, params: any): bool
  if method == 'deskmate/hunks'
    Draw(params)
  elseif method == 'deskmate/reviewCount'
    status.Update({hunks: params.hunks, files: params.files})
    review.RefreshList(false)
  elseif method == 'deskmate/proposal'
    proposals.Add(params)
  elseif method == 'deskmate/proposalEnded'
    proposals.Ended(params)
  elseif method == 'deskmate/showList'
    windows.ListPlaces(params.places)
  else
    return false
  endif
  return true
enddef

def Handler(method: string): func(any): any
  return get({
    'deskmate/flush': Flush,
    'deskmate/resend': Resend,
    'deskmate/status': NoteStatus,
    'deskmate/diagnostics': (_) => linters.Diagnostics(),
    'deskmate/edit': (order) => changes.Edit(order),
    'deskmate/save': (order) => changes.Save(order),
    'deskmate/reload': Reload,
    'deskmate/moved': Follow,
    'window/showDocument': (params) => windows.Show(params),
  }, method, null_function)
enddef

def Receive(message: dict<any>, waited: number)
  if !has_key(message, 'method') || Noticed(message.method, get(message, 'params', {}))
    return
  elseif waited < Patience(message) && (changes.Busy() || (ReadsFiles(message) && getcmdwintype() != ''))
    timer_start(RETRY_MS, (_) => Receive(message, waited + RETRY_MS))
    return
  endif
  const Handle = Handler(message.method)
  var response: dict<any> = {error: {code: -32601, message: 'Method not found'}}
  try
    if Handle != null_function
      response = {result: Handle(message.params)}
    endif
  catch
    response = {error: {code: -32603, message: v:exception}}
  endtry
  if has_key(message, 'id')
    rpc.Send(extend(response, {id: message.id}))
  endif
  if Patience(message) >= 0 && mode() !~# '^[cr]'
    redraw
  endif
enddef

def Buffer(): number
  return str2nr(expand('<abuf>'))
enddef

def Written()
  if expand('<amatch>') == files.Path(Buffer())
    buffers.Saved(Buffer())
  endif
enddef

def Moved()
  buffers.Sync(bufnr())
  view.Report()
enddef

def ModeChanged()
  buffers.SyncPending()
  view.ModeChanged(v:event.old_mode, v:event.new_mode)
enddef

def ChangeFolder()
  if getcwd(-1) != folder
    rpc.Notify('workspace/didChangeWorkspaceFolders', {event: {added: [Folder(getcwd(-1))], removed: [Folder(folder)]}})
    folder = getcwd(-1)
  endif
enddef

def Listen()
  augroup deskmate_link
    autocmd!
    autocmd BufReadPost,BufNewFile * buffers.Open(Buffer(), true)
    autocmd BufWritePost * Written()
    autocmd FileChangedShell * changes.FileChanged(Buffer())
    autocmd VimResume * ++nested changes.Resumed()
    autocmd BufFilePost,BufUnload * buffers.SyncSoon(Buffer())
    autocmd BufEnter,BufLeave,WinLeave,FocusGained,FocusLost,VimSuspend * Moved()
    autocmd ModeChanged * ModeChanged()
    autocmd DirChanged global ChangeFolder()
    autocmd User ALELintPost,CocDiagnosticChange rpc.Notify('deskmate/diagnosticsChanged', {uri: files.Uri(bufnr())})
  augroup END
enddef
