"""Learn word clusters, and write them to a cluster folder."""
