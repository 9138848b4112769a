vim9script
# Drawing on buffers: agents' hunks, and the range that one has shown. Signs and properties follow typing by themselves.

const GROUP = 'deskmate'
const VIRTUAL_TEXT = has('textprop') && has('patch-9.0.0438')

# Vim's own Diff groups are too strong to read text in.
def ChooseColours()
  if !has('gui_running') && !&termguicolors && str2nr(&t_Co) < 256
    highlight DeskmateGreen cterm=bold
    highlight DeskmateRed ctermfg=Red
  elseif &background == 'dark'
    highlight DeskmateGreen ctermbg=22 guibg=#1d4428
    highlight DeskmateRed ctermfg=224 ctermbg=52 guifg=#e8c0c0 guibg=#4d1f24
  else
    highlight DeskmateGreen ctermbg=194 guibg=#d2f4d6
    highlight DeskmateRed ctermfg=52 ctermbg=224 guifg=#6b1a1a guibg=#f7cfcf
  endif
enddef
ChooseColours()
autocmd deskmate ColorScheme * ChooseColours()
autocmd deskmate OptionSet background ChooseColours()

highlight default link DeskmateHunk DeskmateGreen
highlight default link DeskmateRemoved DeskmateRed
highlight default link DeskmateAuthor Comment
highlight default link DeskmateSignAdded DeskmateGreen
highlight default link DeskmateSignChanged DeskmateGreen
highlight default link DeskmateSignRemoved DeskmateRed
highlight default link DeskmateShown Visual

sign_define([
  {name: 'DeskmateAdded', text: '+', texthl: 'DeskmateSignAdded', linehl: 'DeskmateHunk'},
  {name: 'DeskmateChanged', text: '~', texthl: 'DeskmateSignChanged', linehl: 'DeskmateHunk'},
  {name: 'DeskmateRemoved', text: '-', texthl: 'DeskmateSignRemoved'},
  {name: 'DeskmateCreated', text: '+', texthl: 'DeskmateSignAdded'},
  {name: 'DeskmateMoved', text: '>', texthl: 'DeskmateSignChanged'},
])
for type in ['DeskmateAuthor', 'DeskmateRemoved', 'DeskmateShown']
  if empty(prop_type_get(type))
    prop_type_add(type, {highlight: type})
  endif
endfor

var drawn: dict<list<dict<any>>> = {}  # by buffer; `sign` is the id of a hunk's first sign
var showing_removed = false

def Label(hunk: dict<any>): string
  const authors = join(hunk.authors, ', ')
  if hunk.kind == 'moved'
    return $'{authors} moved this file from {hunk.from}'
  elseif hunk.kind != 'change'
    return $'{authors} {hunk.kind} this file'
  endif
  return $'{authors} +{hunk.end - hunk.start} -{hunk.removedCount}'
enddef

def SignName(hunk: dict<any>): string
  if hunk.kind == 'moved' || hunk.kind == 'created'
    return hunk.kind == 'moved' ? 'DeskmateMoved' : 'DeskmateCreated'
  endif
  return hunk.start == hunk.end ? 'DeskmateRemoved' : hunk.removedCount > 0 ? 'DeskmateChanged' : 'DeskmateAdded'
enddef

# Vim shows a tab in virtual text as one space.
def Detabbed(line: string, buf: number): string
  return substitute(line, '\t', repeat(' ', getbufvar(buf, '&tabstop')), 'g') ?? ' '
enddef

def PlaceText(buf: number, line: number, hunk: dict<any>)
  prop_add(line, 0, {bufnr: buf, type: 'DeskmateAuthor', text: '  ' .. Label(hunk)})
  if showing_removed
    const more = hunk.removedCount - len(hunk.removed)
    const anchor = hunk.at_end ? line : line - 1  # text above a line would take its sign and its highlight
    const side = anchor > 0 ? 'below' : 'above'
    for text in hunk.removed + (more > 0 ? [$'({more} more lines)'] : [])
      prop_add(anchor ?? 1, 0, {bufnr: buf, type: 'DeskmateRemoved', text: Detabbed(text, buf), text_align: side})
    endfor
  endif
enddef

# Beside each hunk's first sign, wherever that is by now.
def DrawText(buf: number)
  if !VIRTUAL_TEXT || !bufloaded(buf)
    return
  endif
  prop_remove({bufnr: buf, types: ['DeskmateAuthor', 'DeskmateRemoved'], all: true})
  var lines: dict<number>
  for sign in sign_getplaced(buf, {group: GROUP})[0].signs
    lines[sign.id] = sign.lnum
  endfor
  const last = getbufinfo(buf)[0].linecount
  for hunk in drawn[buf]
    if get(lines, hunk.sign, last + 1) <= last
      PlaceText(buf, lines[hunk.sign], hunk)
    endif
  endfor
enddef

# Replace the hunks that a buffer shows.
export def Draw(buf: number, hunks: list<dict<any>>)
  const last: number = getbufinfo(buf)[0].linecount
  var signs: list<dict<any>>
  for hunk in hunks
    extend(hunk, {sign: len(signs) + 1, at_end: hunk.start >= last})
    const [first, name] = [min([hunk.start + 1, last]), SignName(hunk)]
    for line in range(first, hunk.kind == 'change' ? max([first, min([hunk.end, last])]) : first)
      add(signs, {buffer: buf, group: GROUP, id: len(signs) + 1, lnum: line, name: name, priority: 11})
    endfor
  endfor
  sign_unplace(GROUP, {buffer: buf})
  sign_placelist(reverse(signs))  # Vim looks for each one's place from the top
  drawn[buf] = hunks
  DrawText(buf)
enddef

export def Clear()
  for buf in keys(drawn)->mapnew((_, key) => str2nr(key))->filter((_, each) => bufexists(each))
    Draw(buf, [])
  endfor
  drawn = {}
enddef

export def ShowsRemoved(): bool
  return showing_removed
enddef

# Show or hide the text that each hunk has replaced.
export def ToggleRemoved()
  if !VIRTUAL_TEXT
    echomsg 'deskmate: this needs Vim 9.0.0438; `deskmate review` prints the removed text'
  endif
  showing_removed = !showing_removed
  for buf in keys(drawn)
    DrawText(str2nr(buf))
  endfor
enddef

def Unhighlight(buf: number)
  prop_remove({bufnr: buf, type: 'DeskmateShown', all: true})
  execute $'silent! autocmd! deskmate CursorMoved,InsertEnter <buffer={buf}>'
enddef

def CursorMoved(first: number, last: number)
  if mode() != 'n' || line('.') < first || line('.') > last
    Unhighlight(bufnr())
  endif
enddef

# Highlight a range until the cursor leaves its lines, or the user selects or types.
export def Highlight(buf: number, range: dict<dict<number>>)
  const [from, to] = [range.start, range.end]
  const first = from.line + 1
  const last = min([max([first, to.character == 0 ? to.line : to.line + 1]), getbufinfo(buf)[0].linecount])
  const within_line = from.line == to.line && from.character < to.character
  Unhighlight(buf)
  const end_col = within_line ? to.character + 1 : len(getbufline(buf, last)[0]) + 1
  silent! prop_add(first, within_line ? from.character + 1 : 1, {bufnr: buf, type: 'DeskmateShown', end_lnum: last, end_col: end_col})
  execute $'autocmd deskmate CursorMoved <buffer={buf}> CursorMoved({first}, {last})'
  execute $'autocmd deskmate InsertEnter <buffer={buf}> Unhighlight({buf})'
enddef
