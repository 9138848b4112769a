vim9script
# The commands that list, walk, accept and reject agents' hunks. The server holds the hunks, and makes the changes.

import autoload './files.vim'
import autoload './proposals.vim'
import autoload './requests.vim'
import autoload './status.vim'
import autoload './windows.vim'

var list_id = -1  # of our quickfix list
var listed: list<dict<any>> = []  # the hunk of each entry

def IsListed(): bool
  return getqflist({id: 0}).id == list_id
enddef

def Entries(): list<dict<any>>
  return mapnew(listed, (_, hunk) => ({
    bufnr: windows.BufferFor(hunk.uri),
    lnum: hunk.start + 1,
    text: (has_key(hunk, 'settled') ? '(done) ' : '') .. hunk.summary,
    valid: has_key(hunk, 'settled') ? 0 : 1,
  }))
enddef

def WithHunks(Use: func(list<dict<any>>))
  requests.Ask('deskmate/review', {}, (result) => {
    if empty(result.hunks)
      status.Say('nothing to review')
    endif
    Use(result.hunks)
  })
enddef

# Entries keep their places, so that :cnext skips none after an accept.
def UpdateList(result: dict<any>)
  var by_id: dict<dict<any>>
  for hunk in result.hunks
    by_id[hunk.id] = hunk
  endfor
  map(listed, (_, old) => has_key(by_id, old.id) ? remove(by_id, old.id) : extend(old, {settled: true}))
  listed += result.hunks->filter((_, hunk) => has_key(by_id, hunk.id))
  const known = getqflist({id: list_id, idx: 0})
  if known.id != 0
    setqflist([], 'r', {id: list_id, idx: known.idx, items: Entries()})
  endif
enddef

export def RefreshList(wait: bool)
  if !IsListed()
    return
  elseif wait
    requests.Ask('deskmate/review', {}, UpdateList)
  else
    requests.Send('deskmate/review', {}, UpdateList)
  endif
enddef

def Fill(hunks: list<dict<any>>)
  listed = hunks
  list_id = windows.FillQuickfix('deskmate review', Entries())
  const win = win_getid()
  botright cwindow
  win_gotoid(win)
enddef

export def List()
  if proposals.Waiting()
    proposals.Show()
  else
    WithHunks(Fill)
  endif
enddef

# The nearest hunk in this direction (1 or -1): in this file, else in the next, round the ends of the list.
def Neighbour(hunks: list<dict<any>>, direction: number): dict<any>
  const ordered = direction > 0 ? hunks : reverse(copy(hunks))
  const uri = files.Uri(bufnr())
  var passed = 0
  for index in range(len(ordered))
    const hunk = ordered[index]
    if hunk.uri == uri && (min([hunk.start + 1, line('$')]) - line('.')) * direction > 0
      return hunk
    elseif hunk.uri == uri
      passed = index + 1
    endif
  endfor
  return ordered[passed % len(ordered)]
enddef

# So that :cnext goes on from there.
def SelectEntry(hunk: dict<any>)
  const index = mapnew(listed, (_, each) => each.id)->index(hunk.id)
  if index >= 0 && IsListed()
    setqflist([], 'a', {idx: index + 1})
  endif
enddef

export def Walk(direction: number)
  if proposals.InFront()
    proposals.Turn(direction)
    return
  endif
  WithHunks((hunks) => {
    if !empty(hunks)
      const hunk = Neighbour(hunks, direction)
      windows.Open(hunk.uri, {line: hunk.start, character: 0}, true)
      SelectEntry(hunk)
      status.Say(hunk.summary)
    endif
  })
enddef

def Chosen(command: dict<any>): dict<any>
  const [first, last] = command.lines ?? [line('.'), line('.')]
  if command.all
    return {all: true}
  elseif win_gettype() == 'quickfix' && IsListed()
    return {ids: slice(listed, first - 1, last)->mapnew((_, hunk) => hunk.id)}
  endif
  return files.Uri(bufnr()) == '' ? {} : {uri: files.Uri(bufnr()), start: first - 1, end: last}
enddef

# `verdict` is 'accept' or 'reject'.
export def Settle(verdict: string, command: dict<any>)
  if proposals.InFront() || (proposals.Waiting() && command.all)
    proposals.Decide(verdict == 'accept', command)
  elseif proposals.Waiting()
    proposals.Show()
  elseif empty(Chosen(command))
    status.Complain('this buffer is not a file; see :Deskmate review')
  else
    requests.Ask('deskmate/' .. verdict, Chosen(command), (result) => {
      status.Say(result.text)
    })
    RefreshList(true)
  endif
enddef
