users = ["admin"]
