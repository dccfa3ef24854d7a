shards = 3
