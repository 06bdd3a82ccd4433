"""Cluster tables on disk, ours and other tools'."""
