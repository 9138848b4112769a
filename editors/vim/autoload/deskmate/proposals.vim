vim9script
# Edits that wait for the user's approval. The oldest has a tab page, with a diff of one of its files at a time.

import autoload './requests.vim'
import autoload './status.vim'

const PAUSE_MS = 400

var queue: list<dict<any>> = []
var shown: dict<any> = {}  # {proposal, origin, windows, buffers, index, ended, decided}; `buffers` has a pair for each file
var watching = false

export def Waiting(): bool
  return !empty(queue)
enddef

export def InFront(): bool
  return !empty(shown) && index(shown.windows, win_getid()) >= 0
enddef

def Scratch(file: dict<any>, side: string, lines: list<string>, title: string): number
  const buf = bufadd($'deskmate://{bufnr("$") + 1}/{side}/{file.name}')
  for [option, value] in items({buftype: 'nofile', bufhidden: 'hide', swapfile: false, modeline: false, undolevels: -1})
    setbufvar(buf, '&' .. option, value)
  endfor
  noautocmd silent bufload(buf)
  setbufline(buf, 1, lines)
  setbufvar(buf, '&undolevels', &g:undolevels)
  setbufvar(buf, '&modifiable', side == 'proposed' && file.editable)
  setbufvar(buf, 'deskmate_title', title)
  return buf
enddef

def Pair(proposal: dict<any>, index: number): list<number>
  const file = proposal.files[index]
  const total = len(proposal.files) + get(proposal, 'more', 0)
  const what = file.kind == 'change' ? '' : file.kind == 'moved' ? $' moved from {file.from}' : $' {file.kind}'
  const place = total > 1 ? $' (file {index + 1} of {total}, :Deskmate next)' : ''
  return [
    Scratch(file, 'now', file.before, file.name .. what .. place),
    Scratch(file, 'proposed', file.after, $'{proposal.author} proposes: :Deskmate accept or reject'),
  ]
enddef

# Go this many files on.
export def Turn(steps: number)
  const count = len(shown.proposal.files)
  shown.index = (shown.index + steps + count) % count
  if !has_key(shown.buffers, shown.index)
    shown.buffers[shown.index] = Pair(shown.proposal, shown.index)
  endif
  diffoff!
  for side in [0, 1]
    if win_gotoid(shown.windows[side])
      execute 'silent keepalt hide buffer' shown.buffers[shown.index][side]
      silent! doautocmd <nomodeline> filetypedetect BufRead
      diffthis
      &l:statusline = ' %{b:deskmate_title}%<'
    endif
  endfor
  silent! keepjumps normal! gg]c[c
enddef

# Of the shown proposal, the files that the user has changed, each with their lines.
def ChangedFiles(): list<dict<any>>
  var changed: list<dict<any>>
  for [index, buffers] in items(shown.buffers)
    const [file, lines] = [shown.proposal.files[str2nr(index)], getbufline(buffers[1], 1, '$')]
    if file.editable && !empty(lines) && lines != (file.after ?? [''])
      add(changed, {file: file, lines: lines})
    endif
  endfor
  return changed
enddef

# Without a verdict, what the user has typed in it would be lost, so that stays in a buffer.
def Close()
  const [view, in_front] = [copy(shown), InFront()]
  const unsent = get(shown, 'decided', false) ? [] : ChangedFiles()
  shown = {}
  execute 'silent! bwipeout!' values(view.buffers)->flattennew()->join()
  if in_front
    win_gotoid(view.origin)
  endif
  for each in unsent
    const buf = Scratch(each.file, 'yours', each.lines, '')
    setbufvar(buf, '&buflisted', true)
    status.Say($'the edit was not made; your version is in :buffer {buf}')
  endfor
enddef

# The user has closed the proposed text's window.
def Dismiss(win: number)
  if !empty(shown) && shown.windows[1] == win
    const id = shown.proposal.id
    Close()
    Forget(id)
    requests.Send('deskmate/decide', {id: id, accept: false}, (_) => {
    })
  endif
enddef

def DismissSoon()
  const win = str2nr(expand('<amatch>'))
  timer_start(0, (_) => Dismiss(win))
enddef

export def Show()
  if get(shown, 'ended', false)
    Close()
  endif
  if !empty(shown)
    win_gotoid(shown.windows[1])
    return
  endif
  var view: dict<any> = {proposal: queue[0], origin: win_getid(), buffers: {0: Pair(queue[0], 0)}, index: 0, ended: false}
  execute 'silent tab sbuffer' view.buffers[0][0]
  rightbelow vsplit
  view.windows = [win_getid(1), win_getid(2)]
  shown = view
  Turn(0)
  execute $'autocmd deskmate WinClosed {view.windows[1]} ++once DismissSoon()'
enddef

# Keys that are on their way must reach the window that they were meant for, so windows change only in a pause.
def WhenUserPauses(before: list<any>)
  const now: list<any> = [win_getid(), getcurpos(), b:changedtick, mode(1)]
  watching = empty(shown) ? Waiting() : shown.ended
  if !watching
    return
  elseif mode(1) !~# '^nt\=$' || state('mosx') .. getcmdwintype() != '' || requests.Waiting() || now != before
    timer_start(PAUSE_MS, (_) => WhenUserPauses(now))
    return
  endif
  watching = false
  if Waiting()
    Show()
  else
    Close()
  endif
  redraw
enddef

def Changed()
  status.Update({proposals: len(queue)})
  if !watching
    WhenUserPauses([])
  endif
enddef

def Forget(id: string)
  filter(queue, (_, proposal) => proposal.id != id)
  if !empty(shown) && shown.proposal.id == id
    shown.ended = true
  endif
  Changed()
enddef

export def Add(proposal: dict<any>)
  add(queue, proposal)
  Changed()
  status.Say($'{proposal.author} proposes an edit; see :Deskmate review')
enddef

export def Ended(params: dict<any>)
  Forget(params.id)
  if params.reason != ''
    status.Say(params.reason)
  endif
enddef

export def EndAll()
  while Waiting()
    Forget(queue[0].id)
  endwhile
enddef

def UsersVersions(proposal: dict<any>): list<dict<any>>
  if empty(shown) || shown.proposal.id != proposal.id
    return []
  endif
  return ChangedFiles()->mapnew((_, each) => ({uri: each.file.uri, after: each.lines == [''] ? [] : each.lines}))
enddef

def Send(proposal: dict<any>, accept: bool, reason: string)
  var params: dict<any> = {id: proposal.id, accept: accept, files: UsersVersions(proposal)}
  requests.Ask('deskmate/decide', extend(params, reason == '' ? {} : {reason: reason}), (result) => {
    if !empty(shown) && shown.proposal.id == proposal.id
      shown.decided = true
    endif
    Forget(proposal.id)
    status.Say(result.text)
  })
enddef

# The one in front, or with `command.all` every one.
export def Decide(accept: bool, command: dict<any>)
  for proposal in command.all ? copy(queue) : [shown.proposal]
    Send(proposal, accept, command.reason)
  endfor
  if get(shown, 'ended', false)
    Close()
  endif
enddef
