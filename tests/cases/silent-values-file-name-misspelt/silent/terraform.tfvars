replcias = 3
