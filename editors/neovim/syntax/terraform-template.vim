" Marks the interpolations and directives of a template, and leaves its text plain.
if exists('b:current_syntax')
  finish
endif

syntax cluster tftplCode contains=tftplKeyword,tftplConstant,tftplNumber,tftplFunction,tftplString,tftplBraces
syntax region tftplSequence matchgroup=tftplDelimiter start=/[$%]{\~\?/ end=/\~\?}/ contains=@tftplCode
syntax match tftplEscape /\$\${\|%%{/
syntax region tftplBraces contained start=/{/ end=/}/ contains=@tftplCode
syntax region tftplString contained start=/"/ skip=/\\./ end=/"/ contains=tftplSequence,tftplEscape
syntax keyword tftplKeyword contained for in endfor if else endif
syntax keyword tftplConstant contained true false null
syntax match tftplNumber contained /\<\d\+\%(\.\d\+\)\?\>/
syntax match tftplFunction contained /\<\h\w*\ze(/

highlight default link tftplDelimiter Special
highlight default link tftplEscape SpecialChar
highlight default link tftplString String
highlight default link tftplKeyword Keyword
highlight default link tftplConstant Constant
highlight default link tftplNumber Number
highlight default link tftplFunction Function

let b:current_syntax = 'terraform-template'
