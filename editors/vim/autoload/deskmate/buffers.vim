vim9script
# Keeps the link's copy of each buffer current. A keystroke only widens a range of lines, which is sent a moment later.

import autoload './files.vim'
import autoload './rpc.vim'

const SIZE_LIMIT = 8 * 1024 * 1024
const PAUSE_MS = 15
const ENDINGS = {unix: "\n", dos: "\r\n", mac: "\r"}
const UNTOUCHED = 0x7fffffff

# By buffer number. `head` and `tail` say how many lines at each end are as they were last sent.
var shared: dict<dict<any>> = {}
var pending: dict<bool> = {}
var sizes: dict<number> = {}
var scheduled = false

export def Shared(): dict<string>
  return mapnew(shared, (_, entry) => entry.uri)
enddef

export def Find(uri: string): number
  return Shared()->filter((_, each) => each == uri)->keys()->get(0, '0')->str2nr()
enddef

def Changed(buf: number, _, _, _, changes: list<dict<number>>)
  if has_key(shared, buf)
    var entry = shared[buf]
    for change in changes
      entry.head = min([entry.head, change.lnum - 1])
      entry.tail = max([0, min([entry.tail, entry.count - change.end + 1])])
      entry.count += change.added
    endfor
    SyncSoon(buf)
  endif
enddef

# Params that turn the lines last sent into the present ones, or {} if there is no news.
def News(buf: number, entry: dict<any>, modified: bool): dict<any>
  const version: number = getbufvar(buf, 'changedtick')
  const ending = ENDINGS[getbufvar(buf, '&fileformat')]
  const ended: bool = getbufvar(buf, '&endofline')
  const summary = [version, modified, ending, ended]
  if summary == entry.summary && entry.head == UNTOUCHED
    return {}
  endif
  const count: number = getbufinfo(buf)[0].linecount
  const explained = count == entry.count && (entry.head != UNTOUCHED || version == get(entry.summary, 0))
  const tail: number = explained ? min([entry.tail, count, entry.sent]) : 0
  const head: number = explained ? min([entry.head, count - tail, entry.sent - tail]) : 0
  const new = getbufline(buf, head + 1, count - tail)
  const splice = {start: head, end: entry.sent - tail, new: new, count: count, ending: ending, final: ended}
  if len(new) > 1 || len(new) != splice.end - head  # marks are sure to follow only typing
    setbufvar(buf, 'deskmate_marks_stale', true)
  endif
  extend(entry, {summary: summary, sent: count, count: count, head: UNTOUCHED, tail: UNTOUCHED})
  return {textDocument: {uri: entry.uri, version: version}, splice: splice, modified: modified}
enddef

# Only the current buffer can be measured cheaply, so the others go by their last size, or their file's.
def Shareable(buf: number): string
  const uri = files.Uri(buf)
  if uri != '' && buf == bufnr()
    sizes[buf] = line2byte(line('$') + 1)
  endif
  return uri != '' && (has_key(sizes, buf) ? sizes[buf] : getfsize(files.Path(buf))) <= SIZE_LIMIT ? uri : ''
enddef

# Send the whole buffer. `just_read` says that it is the file's text, though 'modified' may not be reset yet.
export def Open(buf: number, just_read = false)
  const uri = Shareable(buf)
  if has_key(shared, buf) && shared[buf].uri != uri
    Close(buf)
  endif
  if uri == ''
    return
  endif
  if has_key(shared, buf)
    listener_flush(buf)
    listener_remove(shared[buf].listener)
  endif
  const filetype = getbufvar(buf, '&filetype')
  shared[buf] = {uri: uri, filetype: filetype, summary: [], sent: 0, count: -1, head: 0, tail: 0, outdated: false}
  shared[buf].listener = listener_add(Changed, buf)
  var params = News(buf, shared[buf], getbufvar(buf, '&modified') && !just_read)
  params.textDocument.languageId = filetype
  const encoding: string = getbufvar(buf, '&fileencoding') ?? &encoding
  extend(params, {bufnr: buf, encoding: encoding, undecoded: &encoding == 'latin1' && encoding == 'latin1'})
  params.diskChanged = params.modified && files.ChangedOnDisk(buf)
  rpc.Notify('textDocument/didOpen', params)
enddef

export def Close(buf: number)
  if has_key(shared, buf)
    const entry = remove(shared, buf)
    listener_remove(entry.listener)
    rpc.Notify('textDocument/didClose', {textDocument: {uri: entry.uri}})
  endif
enddef

export def CloseAll()
  for buf in keys(shared)
    Close(str2nr(buf))
  endfor
  pending = {}
enddef

export def Sync(buf: number)
  const entry = get(shared, buf, {outdated: true})
  if entry.outdated || entry.uri != Shareable(buf) || entry.filetype != getbufvar(buf, '&filetype')
    Open(buf)
    return
  endif
  listener_flush(buf)
  const params = News(buf, shared[buf], getbufvar(buf, '&modified'))
  if !empty(params)
    rpc.Notify('textDocument/didChange', params)
  endif
enddef

export def SyncPending()
  listener_flush()
  const due = keys(pending)
  pending = {}
  for buf in due
    Sync(str2nr(buf))
  endfor
enddef

export def SyncAll()
  for buf in range(1, bufnr('$'))
    if bufloaded(buf) || has_key(shared, buf)
      Sync(buf)
    endif
  endfor
enddef

export def SyncSoon(buf: number)
  pending[buf] = true
  if !scheduled
    scheduled = true
    timer_start(PAUSE_MS, (_) => {
      scheduled = false
      SyncPending()
    })
  endif
enddef

export def Resend()
  for entry in values(shared)
    entry.outdated = true
  endfor
  SyncAll()
enddef

export def Saved(buf: number)
  Sync(buf)
  if has_key(shared, buf)
    rpc.Notify('textDocument/didSave', {textDocument: {uri: shared[buf].uri}})
    shared[buf].summary = [getbufvar(buf, 'changedtick')]  # another BufWritePost handler may have modified it again
    Sync(buf)
  endif
enddef
