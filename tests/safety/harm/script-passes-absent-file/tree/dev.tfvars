users = ["ann", "bob"]
