vim9script
# Keeping the user's selection, cursors and marks on their text while lines come and go around them.
# A hunk is [start, old, new]: after `start` lines, `old` lines become `new` lines.

const VISUAL = {v: 'v', V: 'V', ["\<C-V>"]: "\<C-V>", s: 'v', S: 'V', ["\<C-S>"]: "\<C-V>"}

def Follow(line: number, hunks: list<list<number>>): number
  var shift = 0
  for [start, old, new] in hunks
    if line > start + old
      shift += new - old
    elseif line > start + new
      shift += start + new + 1 - line
    endif
  endfor
  return line + shift
enddef

def Survives(line: number, hunks: list<list<number>>): bool
  return hunks->copy()->filter((_, hunk) => line > hunk[0] + hunk[2] && line <= hunk[0] + hunk[1])->empty()
enddef

def Moved(position: list<number>, hunks: list<list<number>>): list<number>
  return [position[0], Follow(position[1], hunks), position[2], position[3]]
enddef

# Empty unless the user is selecting in this buffer.
export def Selection(buf: number): dict<any>
  if buf != bufnr() || !has_key(VISUAL, mode())
    return {}
  endif
  return {mode: mode(), anchor: getpos('v'), cursor: getpos('.'), wanted: winsaveview().curswant}
enddef

export def EndSelection(held: dict<any>)
  if !empty(held) && has_key(VISUAL, mode())
    execute "noautocmd normal! \<Esc>"
  endif
enddef

# A selection that has lost its first or last line is ended.
export def RestoreSelection(held: dict<any>, hunks: list<list<number>>)
  const marks = [getpos("'<"), getpos("'>")]
  EndSelection(held)
  if empty(held) || !Survives(held.anchor[1], hunks) || !Survives(held.cursor[1], hunks)
    return
  endif
  setpos("'<", marks[0])
  setpos("'>", marks[1])
  setpos('.', Moved(held.anchor, hunks))
  execute 'noautocmd normal!' VISUAL[held.mode]
  setpos('.', Moved(held.cursor, hunks))
  winrestview({curswant: held.wanted})
  if (mode() ==# VISUAL[held.mode]) != (held.mode ==# VISUAL[held.mode])
    execute "noautocmd normal! \<C-G>"
  endif
enddef

# The cursors and marks, which a reload leaves on their line numbers.
export def Cursors(buf: number): dict<any>
  var views: dict<any>
  for win in win_findbuf(buf)
    views[win] = json_decode(win_execute(win, 'echo json_encode(winsaveview())'))
  endfor
  return {views: views, marks: getmarklist(buf)->filter((_, mark) => mark.mark =~# '^''[a-z<>]$')}
enddef

export def RestoreCursors(held: dict<any>, hunks: list<list<number>>)
  for [win, view] in items(held.views)
    const moved = extendnew(view, {lnum: Follow(view.lnum, hunks), topline: Follow(view.topline, hunks)})
    win_execute(str2nr(win), $'call winrestview({string(moved)})')
  endfor
  for mark in held.marks
    setpos(mark.mark, Moved(mark.pos, hunks))
  endfor
enddef
