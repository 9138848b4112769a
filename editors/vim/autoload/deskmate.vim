vim9script
# deskmate for Vim. See :help deskmate.

import autoload './deskmate/files.vim'
import autoload './deskmate/link.vim'
import autoload './deskmate/marks.vim'
import autoload './deskmate/review.vim'
import autoload './deskmate/rpc.vim'
import autoload './deskmate/status.vim'
import autoload './deskmate/windows.vim'

const REVIEW_ACTIONS = ['review', 'next', 'previous', 'accept', 'reject']
const ACTIONS = ['start', 'stop', 'restart', 'status', 'context', 'diagnose'] + REVIEW_ACTIONS + ['removed']

export def Complete(..._): string
  return join(ACTIONS, "\n")
enddef

export def StartIfWanted()
  if !rpc.Running()
    link.Start(Command(), true)
  endif
enddef

# `lines` is the command's range, if it has one.
export def Run(arguments: string, lines: list<number>, bang: bool)
  const [action, mark, rest] = matchlist(arguments, '^\(\a*\)\(!\=\)\s*\(.*\)')[1 : 3]
  # A link starts servers only as it begins, so one that lacks a server is replaced.
  if action == 'restart' || (action == 'start' && link.LacksServer())
    link.Stop()
    Start()
  elseif action == 'start'
    Start()
  elseif action == 'stop'
    link.Stop()
  elseif action == 'status' || arguments == ''
    echo 'deskmate: ' .. link.Status()
  elseif action == 'context' && files.Uri(bufnr()) == ''
    status.Complain('this buffer is not a file')
  elseif action == 'context'
    Fetch('deskmate/context', {uri: files.Uri(bufnr())})
  elseif action == 'diagnose' && empty(lines)
    status.Complain("select a stack trace first: :'<,'>Deskmate diagnose")
  elseif action == 'diagnose'
    Fetch('deskmate/diagnose', {trace: getline(lines[0], lines[1])->join("\n")})
  elseif index(REVIEW_ACTIONS, action) >= 0
    Review(action, {lines: lines, all: bang || mark == '!', reason: rest})
  elseif action == 'removed'
    marks.ToggleRemoved()
  else
    status.Complain('choose one of ' .. join(ACTIONS, ', '))
  endif
enddef

def Command(): list<string>
  const given = get(g:, 'deskmate_command', 'deskmate')
  return type(given) == v:t_list ? given : [given]
enddef

def Start()
  if !link.Started() && !link.Start(Command(), false)
    status.Complain($'cannot run {Command()[0]}; install it, or set g:deskmate_command')
  endif
enddef

def Review(action: string, command: dict<any>)
  Start()
  if !link.AwaitServers()
    return
  elseif action == 'review'
    review.List()
  elseif action == 'next' || action == 'previous'
    review.Walk(action == 'next' ? 1 : -1)
  else
    review.Settle(action, command)
  endif
enddef

def Fetch(method: string, params: dict<any>)
  Start()
  rpc.Request(method, params, (response) => {
    if has_key(response, 'error')
      status.Complain(response.error.message)
    else
      windows.Present(response.result.text)
    endif
  })
enddef
