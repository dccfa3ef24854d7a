spares = 3
