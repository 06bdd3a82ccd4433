"""Chains of clustering, training and comparison."""
