if exists('g:loaded_deskmate') || has('nvim') || v:version < 900 || !has('job') || !has('timers') || !has('textprop')
  finish
endif
let g:loaded_deskmate = 1
let s:cpoptions = &cpoptions
set cpoptions&vim

command! -nargs=? -range -bang -bar -complete=custom,deskmate#Complete Deskmate call deskmate#Run(<q-args>, <range> ? [<line1>, <line2>] : [], <bang>0)

for s:action in ['review', 'next', 'previous', 'accept', 'reject', 'removed']
  execute printf('nnoremap <Plug>(deskmate-%s) <Cmd>Deskmate %s<CR>', s:action, s:action)
endfor
xnoremap <silent> <Plug>(deskmate-accept) :Deskmate accept<CR>
xnoremap <silent> <Plug>(deskmate-reject) :Deskmate reject<CR>

augroup deskmate
  autocmd!
  " A link that starts later must know whether the file has changed under a modified buffer.
  autocmd BufReadPost,BufNewFile,BufWritePost * call deskmate#files#Remember(str2nr(expand('<abuf>')), expand('<amatch>'))
  autocmd VimEnter * ++once call deskmate#StartIfWanted()
augroup END

let &cpoptions = s:cpoptions

if v:vim_did_enter
  call deskmate#StartIfWanted()
endif
