"""Sources, shards, the store and the runner. Nothing here knows what a row depicts."""
