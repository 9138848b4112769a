(preproc_include) @statement

; Where else a header can be named: in a macro, and after `#import`.
(preproc_arg) @unread
