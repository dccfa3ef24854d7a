checks = { home = { path = "/", timeout = 5 } }
