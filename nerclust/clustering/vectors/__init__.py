"""Clusters from pretrained word vectors: readers of their sources, and k-means."""
