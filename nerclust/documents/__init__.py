"""The one model of a text and its entities, and the batch that kernels read."""
