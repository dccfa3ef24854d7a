mail: &mail { size: 1 }
print: { size: 2 }
