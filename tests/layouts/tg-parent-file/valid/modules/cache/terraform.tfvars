nodes = 1
alias = "module"
