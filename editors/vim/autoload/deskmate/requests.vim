vim9script
# Questions to the server. A command waits for its answer, so that the next command finds the work done.

import autoload './buffers.vim'
import autoload './rpc.vim'
import autoload './status.vim'

const PATIENCE_SECONDS = 20

var waiting = false

# Whether a command of the user's is waiting, so that the server may change buffers in the middle of it.
export def Waiting(): bool
  return waiting
enddef

export def WaitFor(Done: func(): bool)
  const began = reltime()
  waiting = true
  try
    while !Done() && rpc.Running() && reltime(began)->reltimefloat() < PATIENCE_SECONDS
      sleep 2m
    endwhile
  finally
    waiting = false
  endtry
enddef

# In the background. A failure goes unreported.
export def Send(method: string, params: dict<any>, OnResult: func(dict<any>))
  rpc.Request(method, params, (response) => {
    if has_key(response, 'result')
      OnResult(response.result)
    endif
  })
enddef

export def Ask(method: string, params: dict<any>, OnResult: func(dict<any>))
  var answer: dict<any>
  buffers.SyncAll()
  rpc.Request(method, params, (response) => {
    extend(answer, response)
  })
  WaitFor(() => !empty(answer))
  if has_key(answer, 'result')
    OnResult(answer.result)
  else
    status.Complain(get(answer, 'error', {message: 'the server has not answered'}).message)
  endif
enddef
