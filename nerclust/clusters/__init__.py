"""Cluster tables on disk, ours and other tools'. Nothing here imports numba."""
