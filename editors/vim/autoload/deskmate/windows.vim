vim9script
# Putting things on the screen.

import autoload './changes.vim'
import autoload './files.vim'
import autoload './marks.vim'
import autoload './status.vim'
import autoload './view.vim'

# Whether the window may be given another buffer: no terminal or panel, and nothing is lost by hiding.
def Lendable(win: number): bool
  const buf = winbufnr(win)
  const at_risk = getbufvar(buf, '&modified') && (getbufvar(buf, '&bufhidden') != '' || &autowrite || &autowriteall)
  const fixed = getwinvar(win, '&diff') || (exists('&winfixbuf') && getwinvar(win, '&winfixbuf'))
  return getbufvar(buf, '&buftype') == '' && win_gettype(win) == '' && !at_risk && !fixed
enddef

def WindowFor(buf: number, busy: bool): number
  const current = win_getid()
  var windows = [current, win_getid(winnr('#'))] + gettabinfo(tabpagenr())[0].windows
  filter(windows, (_, win) => win != 0 && !(busy && win == current))
  const fitting = copy(windows)->filter((_, win) => winbufnr(win) == buf) + filter(windows, (_, win) => Lendable(win))
  if !empty(fitting)
    return fitting[0]
  endif
  win_execute(current, $'topleft split | silent hide buffer {buf}')
  return win_getid(1)
enddef

export def BufferFor(uri: string): number
  return bufadd(files.PathOf(uri))
enddef

# Returns the window. The focus stays in a terminal, and wherever the user is typing.
export def Open(uri: string, start: dict<any>, take_focus: bool): number
  const buf = BufferFor(uri)
  changes.Reload(buf)
  const messages = &shortmess
  set shortmess+=A  # no prompt about a swap file
  silent! bufload(buf)
  &shortmess = messages
  setbufvar(buf, '&buflisted', true)
  const busy = mode(1) != 'n' || &buftype == 'terminal'
  const win = WindowFor(buf, busy)
  win_execute(win, $'silent hide buffer {buf}')
  if !empty(start)
    win_execute(win, ["normal! m'", $'call cursor({start.line + 1}, {start.character + 1})', 'normal! zvzz'])
  endif
  if take_focus && !busy
    win_gotoid(win)
  endif
  return win
enddef

# `window/showDocument`.
export def Show(params: dict<any>): dict<any>
  if getcmdwintype() != '' || changes.Busy()
    return {success: false, reason: 'it is at a prompt, or in the middle of a command'}
  endif
  const win = Open(params.uri, get(params, 'selection', {})->get('start', {}), params.takeFocus)
  if has_key(params, 'selection')
    marks.Highlight(winbufnr(win), params.selection)
  endif
  view.Follow(win)
  return {success: true}
enddef

# Returns the list's id. The user's own list stays, one :colder away.
export def FillQuickfix(title: string, items: list<dict<any>>): number
  setqflist([], getqflist({title: 0}).title == title ? 'r' : ' ', {title: title, items: items})
  return getqflist({id: 0}).id
enddef

export def ListPlaces(places: list<dict<any>>)
  var items: list<dict<any>>
  for place in places
    const start = empty(place.range) ? {line: 0, character: 0} : place.range.start
    add(items, {bufnr: BufferFor(place.uri), lnum: start.line + 1, col: start.character + 1, text: place.text})
  endfor
  FillQuickfix('deskmate show', items)
  status.Say($'{len(items)} places; see :copen')
enddef

# Text to paste into a chat: in a scratch window, and in the unnamed register and the clipboard.
export def Present(text: string)
  botright new
  setlocal buftype=nofile bufhidden=wipe noswapfile nobuflisted nomodeline filetype=deskmate
  setline(1, split(text, '\r\=\n', true))
  setreg('"', text)
  if has('clipboard')
    silent! setreg('+', text)
  endif
enddef
