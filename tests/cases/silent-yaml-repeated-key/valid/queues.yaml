mail: &mail { size: 1 }
fast: &fast { rate: 9 }
print:
  <<: *mail
  <<: *fast
