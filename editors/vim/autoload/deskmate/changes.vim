vim9script
# What an agent does to buffers: edit, save and reload. None of it prompts, or runs a formatter.

import autoload './buffers.vim'
import autoload './files.vim'
import autoload './places.vim'
import autoload './requests.vim'

export def Clock(): number
  return float2nr(reltimefloat(reltime()) * 1000)
enddef

# Vim runs callbacks at prompts and halfway through commands too, where a change would upset what the user began.
export def Busy(): bool
  # A terminal never counts as a safe state once a key has gone to it.
  return !requests.Waiting() && (state(mode() == 't' ? 'mwx' : 'mowxS') != '' || mode(1) =~# '^\%(r\|no\)')
enddef

def Objection(buf: number, order: dict<any>): string
  if Clock() > order.deadline || Busy()
    return 'it is at a prompt, or in the middle of a command; try again'
  elseif buf == 0 || getbufvar(buf, 'changedtick') != order.version
    return 'the buffer has changed; read it again'
  elseif getbufvar(buf, '&readonly') || !getbufvar(buf, '&modifiable')
    return 'the buffer is read-only'
  endif
  return ''
enddef

# Run a command with the buffer current, also one that no window shows.
def Within(buf: number, command: string)
  const windows = win_findbuf(buf)
  if buf == bufnr()
    execute command
  elseif !empty(windows)
    win_execute(windows[0], command)
  else
    # An autocommand is lent a window. In a popup, :edit and :file are forbidden.
    autocmd_add([{group: 'deskmate_within', event: 'User', bufnr: buf, cmd: command, nested: true, replace: true}])
    try
      doautoall <nomodeline> deskmate_within User
    finally
      autocmd! deskmate_within
    endtry
  endif
enddef

def CloseUndoBlock(buf: number)
  noautocmd setbufvar(buf, '&undolevels', getbufvar(buf, '&l:undolevels', -123456))
enddef

def Splice(buf: number, start: number, old: number, new: list<string>)
  const kept = min([old, len(new)])
  if kept > 0
    setbufline(buf, start + 1, new[: kept - 1])
  endif
  if len(new) > kept
    appendbufline(buf, start + kept, new[kept :])
  elseif old > kept
    silent deletebufline(buf, start + kept + 1, start + old)
  endif
enddef

def Change(buf: number, order: dict<any>): string
  for splice in order.splices
    if getbufline(buf, splice.start + 1, splice.start + len(splice.old)) != splice.old
      return 'those lines hold bytes that are not text'
    endif
  endfor
  const selection = places.Selection(buf)
  var hunks: list<list<number>>
  CloseUndoBlock(buf)
  if order.joinUndo
    Within(buf, 'silent! undojoin')
  endif
  for splice in order.splices
    Splice(buf, splice.start, len(splice.old), splice.new)
    add(hunks, [splice.start, len(splice.old), len(splice.new)])
  endfor
  CloseUndoBlock(buf)
  places.RestoreSelection(selection, hunks)
  if has_key(order, 'final')
    setbufvar(buf, '&endofline', order.final)
  endif
  if buf == bufnr() && mode() =~# '[iR]'  # what is typed next needs an undo step of its own
    feedkeys("\<C-G>u", 'in')
  endif
  return ''
enddef

# Whether :write would ask first. It does, even with !, when only the file's time has changed.
def Touched(buf: number): bool
  execute $'autocmd deskmate FileChangedShell <buffer={buf}> files.Outdate({buf}) | v:fcs_choice = ""'
  execute 'silent! checktime' buf
  execute $'autocmd! deskmate FileChangedShell <buffer={buf}>'
  return files.ChangedOnDisk(buf)
enddef

def Write(buf: number): string
  if Touched(buf)
    return 'the file was touched since Vim read it, so only the user can confirm a save'
  endif
  try
    mkdir(fnamemodify(files.Path(buf), ':h'), 'p')
    Within(buf, 'silent noautocmd write!')
  catch
    return matchstr(v:exception, 'E\d\+:.*')
  endtry
  files.Remember(buf, files.Path(buf))
  buffers.Saved(buf)
  return ''
enddef

export def Edit(order: dict<any>): dict<any>
  const buf = buffers.Find(order.uri)
  const reason = Objection(buf, order) ?? Change(buf, order)
  buffers.SyncAll()
  return {done: reason == '', reason: reason}
enddef

export def Save(order: dict<any>): dict<any>
  const buf = buffers.Find(order.uri)
  const reason = Objection(buf, order) ?? Write(buf)
  return {done: reason == '', reason: reason}
enddef

# Lets the reload that is about to happen be undone, however long the buffer is.
def KeepUndo()
  const limit = &undoreload
  if limit >= 0
    &undoreload = -1
    timer_start(0, (_) => {
      &undoreload = limit
    })
  endif
enddef

# For FileChangedShell. Vim may notice an agent's write before we are told of it, as it does after Ctrl-Z.
export def FileChanged(buf: number)
  if getbufvar(buf, '&modified') || files.Uri(buf) == ''
    v:fcs_choice = v:fcs_choice ?? 'ask'
  elseif v:fcs_reason == 'deleted'
    echomsg 'deskmate: deleted on disk:' fnamemodify(bufname(buf), ':t')[: 40]
  else
    KeepUndo()
    v:fcs_choice = 'edit'
  endif
enddef

# Bring a clean buffer up to date with its file. `shift` says how the lines of one version of it move.
export def Reload(buf: number, shift: dict<any> = {}, renamed = false)
  if !bufloaded(buf) || getbufvar(buf, '&modified')
    return
  endif
  const tick = getbufvar(buf, 'changedtick')
  const selection = places.Selection(buf)
  const cursors = places.Cursors(buf)
  KeepUndo()
  if renamed  # or :write would take the file for another's
    Within(buf, 'silent! keepalt keepjumps edit')
  elseif getbufline(buf, 1, 2) != ['']
    execute 'silent! checktime' buf
  elseif !empty(win_findbuf(buf))  # :checktime would ask about a file that has come into being
    Within(buf, 'silent! keepalt keepjumps edit')
  else
    execute 'silent! bunload' buf
    bufload(buf)
  endif
  if getbufvar(buf, 'changedtick') == tick
    return
  elseif get(shift, 'version', -1) == tick && shift.count == getbufinfo(buf)[0].linecount
    places.RestoreCursors(cursors, shift.hunks)
    places.RestoreSelection(selection, shift.hunks)
  else
    places.EndSelection(selection)
  endif
enddef

# A buffer that had this name hands its windows over, unless it has unsaved text.
def Rename(buf: number, path: string): bool
  for other in getbufinfo()->filter((_, info) => info.name == path && info.bufnr != buf)
    if other.changed
      return false
    endif
    for win in other.windows
      win_execute(win, $'silent hide buffer {buf}')
    endfor
    buffers.Close(other.bufnr)
    execute 'silent! bwipeout' other.bufnr
  endfor
  buffers.Close(buf)  # before another takes its name
  Within(buf, 'silent keepalt file ' .. fnameescape(path))
  return true
enddef

# Give buffers the names that their files have moved to. One may move to where another was.
export def Follow(moves: list<dict<any>>)
  const open = mapnew(moves, (_, move) => extendnew(move, {buf: buffers.Find(move.oldUri)}))->filter((_, move) => move.buf != 0)
  const targets = mapnew(open, (_, move) => files.PathOf(move.newUri))
  for move in open
    if index(targets, files.Path(move.buf)) >= 0
      Rename(move.buf, tempname())
    endif
  endfor
  for move in open
    if Rename(move.buf, files.PathOf(move.newUri))
      Reload(move.buf, move.shift ?? {}, true)
    endif
  endfor
enddef

# Vim checks its files as it resumes, before it reads our messages, and no autocommand can answer for a new one.
export def Resumed()
  for buf in keys(buffers.Shared())->mapnew((_, key) => str2nr(key))
    if getbufline(buf, 1, 2) == [''] && files.ChangedOnDisk(buf)
      Reload(buf)
    endif
  endfor
enddef
