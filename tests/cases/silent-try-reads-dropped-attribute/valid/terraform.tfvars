checks = { home = { path = "/" } }
