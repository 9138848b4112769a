vim9script
# What waits for the user: for the status line, for autocommands, and as a passing message.

var counts = {hunks: 0, files: 0, proposals: 0}

# One line that raises no prompt, and gives way to whatever the user is entering.
export def Say(text: string)
  if mode() =~# '^[nt]' && state('s') == ''
    redraw
    echomsg strtrans('deskmate: ' .. text)->matchstr($'^.*\%<{max([v:echospace, 20])}v')
  endif
enddef

export def Complain(text: string)
  echohl WarningMsg
  echomsg 'deskmate: ' .. text
  echohl None
enddef

# `news` has any of `hunks`, `files` and `proposals`.
export def Update(news: dict<number>)
  const before = copy(counts)
  if extend(counts, news) == before
    return
  endif
  g:deskmate_review = copy(counts)
  g:deskmate_status = counts.proposals > 0 ? $'{counts.proposals} to approve' : counts.hunks > 0 ? $'{counts.hunks} to review' : ''
  if counts.hunks > before.hunks
    Say($'{counts.hunks} to review; see :Deskmate review')
  endif
  if exists('#User#DeskmateReview')
    doautocmd <nomodeline> User DeskmateReview
  endif
  redrawstatus!
enddef
