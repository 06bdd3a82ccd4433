"""Clusters in other tools: scikit-learn, and files for other taggers."""
